// When each event of a replay is due. Nothing that the service does can move it.
#pragma once

#include <cstdint>
#include <optional>

#include "stream/load/parcel.h"

namespace teamskill {

// With neither, each event is due as soon as it is read.
struct Pace {
  std::optional<double> rate{};   // Events a second.
  std::optional<double> speed{};  // Times the history's own pace.
};

class Schedule {
 public:
  // A match dated over a day after `today` is due with the one before it, as is one with no time.
  Schedule(const Pace& pace, TimeMs today) : pace_(pace), today_(today) {}

  // For the next event, whose own time is `time`. The first is due `now`, and none before the last.
  ReplayClock::time_point next(TimeMs time, ReplayClock::time_point now);

 private:
  Pace pace_;
  TimeMs today_;
  ReplayClock::time_point start_;
  std::uint64_t events_ = 0;
  TimeMs first_time_ = no_time;
  TimeMs latest_time_ = no_time;
};

// Finds the highest rate that passes a trial: it doubles or halves, and then bisects to within 5%.
class RateSearch {
 public:
  static constexpr double rate_min = 10;

  explicit RateSearch(double first_rate) : next_(first_rate) {}

  // Nothing once the search is over.
  std::optional<double> next_rate() const { return next_; }
  void tried(bool passed);

 private:
  std::optional<double> next_;
  std::optional<double> passed_;
  std::optional<double> failed_;
};

}  // namespace teamskill
