// What a simulation's players and operator do, and what must come of it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/stream/service/machine.h"

namespace teamskill {

class Script {
 public:
  struct Event {
    std::string bytes;
    std::size_t lane = 0;  // A repeat shares its original's, and so comes after it.
  };

  explicit Script(Luck& dice);

  // Tries the operator's current action, which is repeated until it is answered.
  void operate(Machine& machine);
  bool has_open_action() const { return open_.has_value(); }

  // The ratings that are right, given the order in which the pool took the matches.
  Tables expected(const std::vector<std::string>& ids_in_order) const;
  bool is_void(const std::string& id) const { return void_.contains(id); }

  PoolSettings settings;
  std::vector<Event> events;
  std::map<std::string, std::string> matches;  // The first event with each id.

 private:
  struct Action {
    std::string name;
    std::string body;
    std::string subject;
    std::string event;
  };

  std::string random_match(const std::string& id, std::size_t minute);
  std::optional<Action> next_action(const PoolSnapshot& pool);

  Luck& dice_;
  std::size_t population_;
  PoolConfig config_;  // As rebuilds leave it.
  std::optional<Action> open_;
  std::set<std::string> void_;
  std::map<std::string, std::string> corrections_;
  bool ghost_erased_ = false;
};

}  // namespace teamskill
