#include "app/http/activity_log.h"

#include <chrono>
#include <condition_variable>

namespace teamskill {

ActivityLog::ActivityLog(const PoolProbe& probe)
    : thread_([this, &probe](const std::stop_token& stop) { run(probe, stop); }) {}

std::vector<ActivitySample> ActivityLog::samples() const {
  const std::scoped_lock lock(mutex_);
  return {samples_.begin(), samples_.end()};
}

void ActivityLog::run(const PoolProbe& probe, const std::stop_token& stop) {
  using namespace std::chrono;
  std::condition_variable_any sleeper;
  PoolFigures earlier = probe.counts();
  steady_clock::time_point then = steady_clock::now();
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
    PoolFigures figures = probe.counts();
    const steady_clock::time_point now = steady_clock::now();
    const double elapsed = duration<double>(now - then).count();
    const DurationHistogram latency = figures.latency.since(earlier.latency);
    samples_.push_back({floor<milliseconds>(system_clock::now().time_since_epoch()).count(),
                        static_cast<double>(figures.rated - earlier.rated) / elapsed,
                        static_cast<double>(figures.rejected - earlier.rejected) / elapsed,
                        figures.lag_events, latency.quantile_seconds(0.5),
                        latency.quantile_seconds(0.99)});
    if (samples_.size() > samples_max) samples_.pop_front();
    earlier = std::move(figures);
    then = now;
  }
}

}  // namespace teamskill
