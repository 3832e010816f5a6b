#include "stream/load/schedule.h"

#include <algorithm>
#include <cmath>

namespace teamskill {

ReplayClock::time_point Schedule::next(TimeMs time, ReplayClock::time_point now) {
  constexpr double seconds_max = 1e9;  // Keeps the clock's arithmetic from overflowing.
  if (events_ == 0) start_ = now;
  const auto index = static_cast<double>(events_++);
  double seconds = 0;
  if (pace_.rate) {
    seconds = index / *pace_.rate;
  } else if (pace_.speed) {
    if (time <= today_ + ms_per_day) latest_time_ = std::max(latest_time_, time);
    if (first_time_ == no_time) first_time_ = latest_time_;
    seconds = static_cast<double>(latest_time_ - first_time_) / 1000 / *pace_.speed;
  } else {
    return now;
  }
  return start_ + std::chrono::round<ReplayClock::duration>(
                      std::chrono::duration<double>(std::min(seconds, seconds_max)));
}

void RateSearch::tried(bool passed) {
  constexpr double precision = 1.05;
  (passed ? passed_ : failed_) = next_;
  next_.reset();
  if (passed_ && failed_) {
    if (*failed_ > precision * *passed_) next_ = std::sqrt(*passed_ * *failed_);
  } else if (passed_) {
    next_ = 2 * *passed_;
  } else if (failed_ && *failed_ >= 2 * rate_min) {
    next_ = *failed_ / 2;
  }
}

}  // namespace teamskill
