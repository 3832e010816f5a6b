// The players who can meet, and all that decides what their next match does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ratings/model.h"
#include "ratings/result.h"
#include "sharding/bytes.h"
#include "sharding/ladder.h"
#include "sharding/roster.h"
#include "stream/batch.h"

namespace teamskill {

class MatchWindow;
struct MatchWindowView;

inline constexpr Seq seq_max = Seq{1} << 53;  // The most that every JSON reader keeps exactly.
inline constexpr std::uint64_t duplicate_window_max = 1'000'000'000;

struct PoolConfig {
  std::vector<ModelSpec> models{ModelSpec{}};  // The live one, then any that are only scored.
  SubgroupBudget subgroups;
  std::uint64_t duplicate_window = 10'000'000;  // In matches.

  bool operator==(const PoolConfig&) const = default;
};

struct PoolTotals {
  Seq seq = 0;
  std::uint64_t rated = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t rejected = 0;
  std::uint64_t revision = 0;
  std::uint64_t roster_size = 0;
  TimeMs previous_time = no_time;  // Of the last match.
  TimeMs latest_time = no_time;
};

// A pool between two batches. Like LadderSnapshot, any thread may read it, and should be brief.
struct PoolSnapshot {
  PoolTotals totals;
  // Live, and so may be ahead: a number from `totals.roster_size` on is a stranger here.
  std::shared_ptr<const Roster> roster;
  std::vector<std::shared_ptr<const LadderSnapshot>> ladders;  // By model.
  std::shared_ptr<const MatchWindowView> window;

  const LadderSnapshot& ladder() const { return *ladders.front(); }
  // The `seq` given to this id, while it is in the duplicate window.
  std::optional<Seq> seq_of(const MatchKey& id) const;
  bool is_void(const MatchKey& id) const;
  // How many matches back duplicates are caught.
  std::uint64_t duplicate_reach() const;

  // Everything but the roster.
  void save(ByteSink& sink) const;
};

// The pipeline calls `look_up` from any thread, and `order` and `rate` each from one thread at a
// time, for batches in order. Every other method needs the pipeline to be at rest.
class Pool {
 public:
  // A recomputed pool shares the roster of the one that it will replace.
  static Result<Pool> create(const PoolConfig& config,
                             std::shared_ptr<Roster> roster = std::make_shared<Roster>());
  // The live model must have the saved one's name. A scored model that was not saved starts empty.
  // The roster may be filled before or after, and may hold later players.
  static Result<Pool> load(ByteSource& source, const PoolConfig& config,
                           std::shared_ptr<Roster> roster);
  Pool(Pool&&) noexcept;
  Pool& operator=(Pool&&) noexcept;
  ~Pool();

  void look_up(Batch& batch) const;
  // A guess at how many matches there will be in all, which saves growing a table step by step.
  // Any thread may give it.
  void expect_matches(std::uint64_t total);
  // Optional, before `order`: shares out the clearing of any fresh memory that it will need.
  void make_room(const Batch& batch, Workers& workers);
  // Drops duplicates, rejects conflicts and void ids, numbers newcomers, and fixes `seq` and time.
  // `now` stands in for the arrival of events that have none, only to tell a wild time.
  void order(Batch& batch, TimeMs now, bool take_snapshot);
  // Completes the snapshot, if `order` began one.
  void rate(Batch& batch, Detail detail, Workers& workers);

  std::shared_ptr<const PoolSnapshot> snapshot();
  // Applies from the next match on. Another live model is refused.
  Status reconfigure(const PoolConfig& config);
  // Events with these ids are rejected from now on, for good. No rating changes.
  void remember_void(std::span<const MatchKey> ids);

  const PoolConfig& config() const { return config_; }
  const std::shared_ptr<Roster>& roster() { return roster_; }
  std::span<Ladder> ladders() { return ladders_; }
  // Writable for what journalled batches do not carry: duplicates, rejections, the revision, a
  // `seq` that a void match used up, and numbers given out by anything but a match.
  PoolTotals& totals() { return totals_; }

 private:
  Pool(PoolConfig config, std::shared_ptr<Roster> roster);
  bool is_repeat(const MatchOrigin& origin, Batch& batch) const;
  void accept_matches(Batch& batch, TimeMs now);
  std::shared_ptr<PoolSnapshot> begin_snapshot() const;
  void complete_snapshot(PoolSnapshot& snapshot);

  PoolConfig config_;
  std::shared_ptr<Roster> roster_;
  std::vector<Ladder> ladders_;
  std::shared_ptr<MatchWindow> window_;
  PoolTotals totals_;
};

}  // namespace teamskill
