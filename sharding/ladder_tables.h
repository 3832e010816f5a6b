// What a ladder and its snapshots share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "sharding/ladder.h"
#include "sharding/player_table.h"
#include "sharding/subgroup_table.h"

namespace teamskill {

// A reader-writer lock that lets neither side starve the other: whoever waits holds the turnstile.
class Gate {
 public:
  using WriteLock = std::unique_lock<std::shared_mutex>;

  [[nodiscard]] auto read() const {
    ++waiting_readers_;
    auto lock = pass<std::shared_lock<std::shared_mutex>>();
    --waiting_readers_;
    return lock;
  }
  [[nodiscard]] WriteLock write() const { return pass<WriteLock>(); }

  // Costs next to nothing while no reader waits.
  void let_readers_through(WriteLock& held) const {
    if (waiting_readers_.load(std::memory_order_relaxed) == 0) return;
    held.unlock();
    held = write();
  }

 private:
  template <typename Lock>
  Lock pass() const {
    const std::scoped_lock queue(turnstile_);
    return Lock(mutex_);
  }

  mutable std::atomic<int> waiting_readers_ = 0;
  mutable std::mutex turnstile_;
  mutable std::shared_mutex mutex_;
};

// A reader waits at the gate for one round of a wave, and holds it for a slice of rows.
// Stripe locks are only ever taken inside it.
struct LadderTables {
  explicit LadderTables(std::size_t player_row_bytes) : players(player_row_bytes) {}

  SubgroupTable subgroups;
  PlayerTable players;
  Gate gate;
};

// Where the tables stood when a snapshot was taken.
struct LadderMoment {
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Vocabulary> vocabulary;
  LadderTotals totals;
  Stamp epoch = 1;
  PlayerHorizon players;
  SubgroupHorizon subgroups;
  std::size_t player_rows = 0;
  std::size_t established_rows = 0;
  EstablishedTable::UndoNumber established_undo = 0;
};

// Makes a zeroed row a newcomer's.
inline void start_player(const Model& model, PlayerState& player) {
  player.last_played = no_time;
  model.start(player);
  player.points = static_cast<float>(conservative_rating(player.belief));
}

}  // namespace teamskill
