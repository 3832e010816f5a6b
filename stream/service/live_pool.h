// A pool kept running on threads of its own. Any thread may call any method.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/probe.h"
#include "stream/admin/request.h"
#include "stream/pool.h"
#include "stream/service/fate.h"
#include "stream/service/pool_observer.h"
#include "stream/service/pool_settings.h"
#include "stream/service/pool_status.h"
#include "stream/storage/disk.h"
#include "stream/storage/transport.h"

namespace teamskill {

struct Rules;

struct SeasonSummary {
  std::string name;
  TimeMs closed = no_time;
  Seq seq = 0;
  std::uint64_t players = 0;
};

struct SeasonPage {
  SeasonSummary season;
  std::vector<std::string> players;  // Their records as JSON, best first, with `rank`.
};

class LivePool {
 public:
  // `disk` keeps the checkpoints. With no `transport` the pool is embedded: the journal is on the
  // disk too, and events come through `submit`.
  LivePool(std::string name, PoolSettings settings, const Rules& rules, std::shared_ptr<Disk> disk,
           std::unique_ptr<Transport> transport);
  ~LivePool();

  // Before `start` only. The observer must outlive `drain`.
  void observe(PoolObserver& observer);
  // An embedded pool owns itself; any other waits for `own`.
  void start();
  // Neither waits. After `disown` the pool commits what it has read, if it still can, and then
  // follows as a standby or lets its state go. `holder` may be empty; call again once it is known.
  void own();
  void disown(std::string holder);
  // Stops reading, commits what was read, writes a checkpoint, and waits for the threads.
  void drain();

  const std::string& name() const;
  bool embedded() const;
  PoolStatus status() const;
  PoolProbe& probe();
  // The latest committed state; null while the pool is not held or not yet loaded.
  std::shared_ptr<const PoolSnapshot> snapshot() const;

  // The closed seasons, oldest first. An erased player leaves a gap in a table's ranks.
  std::vector<SeasonSummary> seasons() const;
  Result<SeasonPage, Refusal> season_table(std::string_view name, std::size_t offset,
                                           std::size_t limit) const;

  // Returns each event's fate once all are durable, rated and visible to reads and observers.
  // Calls made at the same time share a commit. After an `unavailable` refusal the events may yet
  // be rated, so only those with ids are safe to send again.
  Result<std::vector<Fate>, Refusal> submit(std::span<const std::string_view> events);
  // Returns when the action has taken effect, which may be minutes.
  Result<AdminAnswer, Refusal> admin(const AdminRequest& request);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace teamskill
