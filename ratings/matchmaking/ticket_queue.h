// The tickets that are still free, arranged to find those near one another in skill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "ratings/matchmaking/arrangement.h"

namespace teamskill {

class TicketQueue {
 public:
  // Borrows both, which are by ticket. `skills` is the mean strength of a ticket's players.
  TicketQueue(std::span<const Party> parties, std::span<const double> skills);

  bool is_free(std::uint32_t ticket) const { return free_[ticket]; }
  // Takes the anchor and enough others to fill the teams exactly, or else takes nothing.
  std::optional<Seating> take_lobby(std::uint32_t anchor, std::size_t teams, std::size_t team_size);
  void put_back(const Seating& seating);

 private:
  enum class Preference : std::uint8_t { nearest, largest };
  using BySkill = std::set<std::pair<double, std::uint32_t>>;

  bool fill(Seating& seating, std::size_t team_size, Preference preference);
  std::optional<std::uint32_t> choose(double skill, std::size_t room, Preference preference) const;
  bool can_fill(std::size_t room, std::size_t taken_size) const;
  void take(std::uint32_t ticket);
  void put(std::uint32_t ticket);

  std::span<const Party> parties_;
  std::span<const double> skills_;
  std::vector<bool> free_;
  std::map<std::size_t, BySkill> by_size_;
  // Whether a lobby can be filled depends only on sizes, so one failure answers for every anchor
  // of that size until tickets come back.
  std::set<std::size_t> hopeless_sizes_;
};

}  // namespace teamskill
