// Keeps account of every event that a replay has sent, until the service answers for it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "stream/load/parcel.h"

namespace teamskill {

struct ReplayAnswer {
  enum class Kind : std::uint8_t {
    rated,
    rejected,
    duplicate,  // The service knew the match from before this replay.
  };

  Kind kind = Kind::rated;
  std::string_view id;  // Empty for a match with none.
};

// From when a match was due to when it was seen rated. Each is at most 1% too high; `max` is exact.
struct LatencyMs {
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double p999 = 0;
  double max = 0;
};

// sent = rated + duplicates + rejected + waiting.
struct ReplayTotals {
  std::uint64_t sent = 0;
  std::uint64_t rated = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t rejected = 0;
  std::uint64_t waiting = 0;
  std::uint64_t repeated = 0;  // Ratings of a match that was already rated.
  std::optional<LatencyMs> latency;
  double seconds = 0;  // From when the first event was due, to the last sending or answer.
};

// Any thread may use it. It remembers at least the last 10 million ids, as a pool does by default.
class ReplayLedger {
 public:
  // Unless `expects_answers` it only counts what is sent.
  explicit ReplayLedger(bool expects_answers);
  ~ReplayLedger();

  // Call it before the parcels leave, or an answer could come first. It marks the duplicates.
  void sending(std::span<ReplayParcel> parcels);
  // Answers about ids that were not sent are someone else's, and are ignored. Events with no id
  // are matched to such answers in order.
  void answered(std::span<const ReplayAnswer> answers, ReplayClock::time_point at);
  // Stops the clock no earlier than this.
  void delivered(ReplayClock::time_point at);

  // True as soon as nothing is waiting.
  bool await_answers(ReplayClock::duration timeout) const;
  ReplayTotals totals() const;
  // Of the matches rated since the last call.
  std::optional<LatencyMs> take_recent_latency();
  // Starts the totals afresh. Nothing may be waiting.
  void restart();

 private:
  class Book;
  std::unique_ptr<Book> book_;
};

}  // namespace teamskill
