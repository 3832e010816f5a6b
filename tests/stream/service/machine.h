// The real runner on a faulty disk, stepped by hand on the test's own thread.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "stream/admin/request.h"
#include "stream/service/inbox.h"
#include "stream/service/pool_settings.h"
#include "stream/service/pool_status.h"
#include "tests/stream/service/fake_broker.h"

namespace teamskill {

// Records by key, without the `seq` and `revision` that a recomputed pool does not share with a
// pool that rated the edited history.
struct Tables {
  std::map<std::string, std::string> players;
  std::map<std::string, std::string> subgroups;

  static Tables of(const PoolSnapshot& pool);
  static Tables of(const FakeBroker& broker);
  bool operator==(const Tables&) const = default;
};

// What `rate --order given` makes of the events.
Tables rate_plainly(const PoolConfig& config, const std::vector<std::string>& events);

PoolSettings test_settings(const std::string& model = "trueskill");

// Teams are comma-separated ids, and the first wins.
std::string match_event(const std::string& id, const std::string& winners,
                        const std::string& losers, int minute = 0);

class Machine {
 public:
  // With no broker it is embedded. It starts switched off.
  explicit Machine(FakeBroker* broker = nullptr, PoolSettings given = test_settings());
  ~Machine();

  // Starts a process, first killing any that runs.
  void start(bool owner = true);
  void kill();
  // As SIGTERM does.
  void drain();
  bool is_running() const { return process_ != nullptr; }
  void set_owner(bool owner);

  // One step of each of the process's three threads.
  bool drive();
  bool commit();
  bool keep_house();
  // Steps until nothing more happens.
  void settle();

  // Embedded only. Settles, and returns the fates.
  std::vector<Fate> submit(const std::vector<std::string>& events);
  Inbox& inbox();
  Result<AdminAnswer, Refusal> begin_admin(const std::string& action, const std::string& body = {});
  Result<std::string, Refusal> admin(const std::string& action, const std::string& body = {});
  PoolStatus status() const;
  PoolFigures figures() const;
  std::shared_ptr<const PoolSnapshot> snapshot() const;
  Tables tables() const { return Tables::of(*snapshot()); }

  PoolSettings settings;
  std::string group = "raters";
  std::uint64_t segment_bytes = 2000;
  TimeMs now = 1'800'000'000'000;
  PoolObserver* observer = nullptr;
  Mischief mischief;
  std::shared_ptr<FaultyDisk> disk = std::make_shared<FaultyDisk>(mischief);

 private:
  struct Process;
  FakeBroker* broker_;
  std::unique_ptr<Process> process_;
};

}  // namespace teamskill
