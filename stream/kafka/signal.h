#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace teamskill {

// Wakes one waiting thread, or the next one to wait.
class Signal {
 public:
  void raise() {
    const std::lock_guard lock(mutex_);
    raised_ = true;
    changed_.notify_one();
  }

  // False if the time ran out first.
  bool wait(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return raised_; });
    return std::exchange(raised_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;
};

}  // namespace teamskill
