#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace teamskill {

// Wakes one thread's loop. Raised while nobody waits, it cuts the next wait short.
class Signal {
 public:
  void raise() {
    {
      const std::scoped_lock lock(mutex_);
      raised_ = true;
    }
    changed_.notify_one();
  }

  // False if the time ran out first.
  bool wait(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [this] { return raised_; });
    return std::exchange(raised_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;
};

}  // namespace teamskill
