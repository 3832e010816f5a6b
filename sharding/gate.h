#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "sharding/turns.h"

namespace teamskill {

// A reader-writer lock that lets neither side starve the other: whoever waits holds the turnstile.
// There is one writer.
class Gate {
 public:
  class WriteLock {
   public:
    explicit WriteLock(const Gate& gate) : gate_(gate), held_(gate.pass<Exclusive>()) {}

    // Lets readers in while `work` runs, which must change nothing that they look at.
    template <typename Work>
    void open_during(const Work& work) {
      held_.unlock();
      work();
      held_ = gate_.pass<Exclusive>();
    }

    // Costs next to nothing while no reader waits.
    void let_readers_through() {
      if (gate_.waiting_readers_.load(std::memory_order_relaxed) > 0) open_during([] {});
    }

   private:
    using Exclusive = std::unique_lock<std::shared_mutex>;

    const Gate& gate_;
    Exclusive held_;
  };

  [[nodiscard]] auto read() const {
    give_way();
    ++waiting_readers_;
    auto lock = pass<std::shared_lock<std::shared_mutex>>();
    --waiting_readers_;
    return lock;
  }
  [[nodiscard]] WriteLock write() const { return WriteLock(*this); }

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

}  // namespace teamskill
