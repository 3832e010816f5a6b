#include "stream/kafka/request_watch.h"

#include <algorithm>
#include <utility>

namespace teamskill {
namespace {

constexpr std::chrono::milliseconds librdkafka_backoff{20};
constexpr std::chrono::microseconds pause_max = librdkafka_backoff / 2;

}  // namespace

void RequestWatch::request_sent(std::int16_t api, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (api == end_transaction_api) {
    ++commits_;
  } else if (api == add_partitions_api) {
    backed_off_ = backed_off_ || now - last_addition_.value_or(now) >= librdkafka_backoff;
    last_addition_ = now;
  }
}

RequestWatch::Verdict RequestWatch::transaction_ended() {
  const std::scoped_lock lock(mutex_);
  // Quick to rise and slow to fall, it settles where about one transaction in 200 is refused.
  pause_ = std::exchange(backed_off_, false) ? pause_ * 3 / 2 : pause_ * 499 / 500;
  pause_ = std::clamp(pause_, pause_min, pause_max);
  last_addition_.reset();
  return {std::exchange(commits_, 0) > 1, pause_};
}

}  // namespace teamskill
