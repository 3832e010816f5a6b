#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace teamskill {

// Tells from a transactional producer's requests what librdkafka has retried in silence.
// Any thread may call any method.
class RequestWatch {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::int16_t add_partitions_api = 24;
  static constexpr std::int16_t end_transaction_api = 26;

  void request_sent(std::int16_t api, Clock::time_point now);

  struct Verdict {
    // After a dropped connection. The first copy may still be on its way, and would end the next
    // transaction half written, unless that has a new epoch.
    bool commit_was_resent = false;
    // The broker refuses a transaction while it writes the markers of the last one, and librdkafka
    // then backs off for a fixed 20 ms. This shorter pause mostly avoids that.
    std::chrono::microseconds pause{};
  };
  Verdict transaction_ended();

 private:
  static constexpr std::chrono::microseconds pause_min{2'000};

  std::mutex mutex_;
  int commits_ = 0;
  std::optional<Clock::time_point> last_addition_;
  bool backed_off_ = false;
  std::chrono::microseconds pause_ = pause_min;
};

}  // namespace teamskill
