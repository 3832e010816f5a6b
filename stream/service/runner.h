// One pool's life: loading, standing by, taking over, rating and handing back.
//
// It starts no thread and never sleeps. A driver calls `step`, and beside it others may call
// Committer::step and Housekeeper::step, in any interleaving.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "stream/service/committer.h"
#include "stream/service/follower.h"
#include "stream/service/pool_context.h"
#include "stream/service/signal.h"

namespace teamskill {

class Runner {
 public:
  enum class Role : std::uint8_t { undecided, owner, other };

  // What the driver should wait for before the next step.
  enum class Wait : std::uint8_t {
    nothing,
    input,    // Transport::wait_for_input.
    signal,   // `driver_signal`.
    journal,  // A moment, for another process to commit.
    retry,    // A while, for a fault to pass.
    ended,    // Drained or stopped.
  };

  // Holds the driver off, with all that was rated committed, so that the pool may be changed.
  class Pause;

  explicit Runner(PoolContext& context);
  ~Runner();

  Wait step();

  // Any thread may call these.
  void set_role(Role role);
  void begin_draining();
  // Null unless this process owns the pool.
  std::shared_ptr<Committer> committer() const;
  // Fails if `committer` is no longer the pool's.
  Attempt<std::unique_ptr<Pause>> pause(const std::shared_ptr<Committer>& committer);

  Signal driver_signal;
  Signal commit_signal;  // There may be work for Committer::step.

 private:
  Attempt<Wait> advance();
  Attempt<Wait> follow();
  Attempt<> take_over();
  Attempt<Wait> lead();
  Attempt<Wait> rate();
  Attempt<> seek_input();
  void note_input_reached();
  Attempt<> hand_back();
  bool may_be_overtaken();
  Wait recover_from(const Fault& fault);
  void end_ownership();
  void unload();
  void wake();

  PoolContext& context_;
  std::atomic<Role> role_ = Role::undecided;
  std::atomic<int> pauses_wanted_ = 0;

  std::mutex step_mutex_;  // Guards all below. Taken before `committer_mutex_`.
  std::unique_ptr<Workers> workers_;
  Pipeline pipeline_;
  std::unique_ptr<Follower> follower_;  // Holds the pool, also while this process owns it.
  CheckpointId reloaded_for_;
  bool prepared_ = false;
  bool caught_up_ = false;
  bool stopped_ = false;
  bool input_sought_ = false;
  Positions positions_;  // Of the input, as far as it has been read.
  TimeMs positions_noted_ = no_time;

  mutable std::mutex committer_mutex_;  // The driver reads without it.
  std::shared_ptr<Committer> committer_;
};

class Runner::Pause {
 public:
  explicit Pause(Runner& runner);
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

  Pool& pool() { return runner_.follower_->working().pool; }

 private:
  Runner& runner_;
};

}  // namespace teamskill
