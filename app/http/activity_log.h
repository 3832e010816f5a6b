// A pool's last few minutes, so that the web page has charts from the moment that it opens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "metrics/probe.h"

namespace teamskill {

struct ActivitySample {
  TimeMs time = no_time;
  double rated_per_second = 0;
  double rejected_per_second = 0;
  std::uint64_t lag_events = 0;
  double latency_p50_seconds = no_figure;
  double latency_p99_seconds = no_figure;
};

// Reads the probe once a second, on a thread of its own.
class ActivityLog {
 public:
  static constexpr std::size_t samples_max = 300;

  explicit ActivityLog(const PoolProbe& probe);

  // Oldest first.
  std::vector<ActivitySample> samples() const;

 private:
  void run(const PoolProbe& probe, const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::deque<ActivitySample> samples_;
  std::jthread thread_;
};

}  // namespace teamskill
