#include "stream/load/replay_ledger.h"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "stream/batch.h"
#include "stream/load/latencies.h"

namespace teamskill {
namespace {

constexpr std::uint64_t remembered_events = 10'000'000;

using TimePoint = ReplayClock::time_point;

// All the events sent under one id.
struct Account {
  TimePoint due;              // Of the first valid one.
  std::uint32_t content = 0;  // Likewise.
  std::uint32_t waiting : 30 = 0;
  bool valid : 1 = false;
  bool rated : 1 = false;
};

using Accounts = boost::unordered_flat_map<std::uint64_t, Account>;

}  // namespace

class ReplayLedger::Book {
 public:
  explicit Book(bool expects_answers) : expects_answers_(expects_answers) {}

  void enter(ReplayParcel& parcel) {
    if (totals.sent++ == 0) start = parcel.due;
    if (!expects_answers_) return;
    if (++entered_ % remembered_events == 0) forget_before(std::exchange(mark_, parcel.due));
    if (parcel.id.empty()) {
      (parcel.valid ? nameless_ : nameless_invalid_).push_back(parcel.due);
      sent_nameless_ = sent_nameless_ || parcel.valid;
      ++totals.waiting;
      return;
    }
    const std::uint64_t key = match_key(parcel.id).id_low;
    Account& account = shard_of(key)[key];
    parcel.duplicate = parcel.valid && account.valid && account.content == parcel.content;
    if (parcel.duplicate) {
      ++totals.duplicates;
      return;
    }
    if (!account.valid) {
      account.due = parcel.due;
      account.content = parcel.content;
      account.valid = parcel.valid;
    }
    ++account.waiting;
    ++totals.waiting;
  }

  void settle(const ReplayAnswer& answer, TimePoint at) {
    if (answer.id.empty()) return settle_nameless(answer.kind, at);
    const std::uint64_t key = match_key(answer.id).id_low;
    const auto found = shard_of(key).find(key);
    if (found == shard_of(key).end()) return;
    Account& account = found->second;
    if (answer.kind == ReplayAnswer::Kind::rated) {
      if (account.rated) {
        ++totals.repeated;
        return;
      }
      account.rated = true;
    }
    if (account.waiting == 0) return;
    --account.waiting;
    count(answer.kind, account.due, at);
  }

  std::mutex mutex;
  std::condition_variable all_answered;
  ReplayTotals totals;
  Latencies latencies;
  Latencies recent_latencies;
  TimePoint start;
  TimePoint end;

 private:
  void settle_nameless(ReplayAnswer::Kind kind, TimePoint at) {
    if (kind == ReplayAnswer::Kind::duplicate) return;
    const bool rejected = kind == ReplayAnswer::Kind::rejected;
    std::deque<TimePoint>& queue =
        rejected && !nameless_invalid_.empty() ? nameless_invalid_ : nameless_;
    if (queue.empty()) {
      if (!rejected && sent_nameless_) ++totals.repeated;
      return;
    }
    count(kind, queue.front(), at);
    queue.pop_front();
  }

  void count(ReplayAnswer::Kind kind, TimePoint due, TimePoint at) {
    --totals.waiting;
    if (kind == ReplayAnswer::Kind::duplicate) {
      ++totals.duplicates;
      return;
    }
    end = std::max(end, at);
    if (kind == ReplayAnswer::Kind::rejected) {
      ++totals.rejected;
      return;
    }
    ++totals.rated;
    const double milliseconds = std::chrono::duration<double, std::milli>(at - due).count();
    latencies.add(std::max(milliseconds, 0.0));
    recent_latencies.add(std::max(milliseconds, 0.0));
  }

  void forget_before(TimePoint mark) {
    for (Accounts& shard : shards_) {
      erase_if(shard, [&](const auto& entry) {
        return entry.second.waiting == 0 && entry.second.due < mark;
      });
    }
  }

  Accounts& shard_of(std::uint64_t key) { return shards_[key % shards_.size()]; }

  bool expects_answers_;
  // One table would stop everything while it doubled, and the pause would pass for latency.
  std::array<Accounts, 256> shards_;
  std::deque<TimePoint> nameless_;
  std::deque<TimePoint> nameless_invalid_;
  bool sent_nameless_ = false;
  std::uint64_t entered_ = 0;
  TimePoint mark_;
};

ReplayLedger::ReplayLedger(bool expects_answers) : book_(std::make_unique<Book>(expects_answers)) {}
ReplayLedger::~ReplayLedger() = default;

void ReplayLedger::sending(std::span<ReplayParcel> parcels) {
  const std::scoped_lock lock(book_->mutex);
  for (ReplayParcel& parcel : parcels) book_->enter(parcel);
}

void ReplayLedger::answered(std::span<const ReplayAnswer> answers, ReplayClock::time_point at) {
  const std::scoped_lock lock(book_->mutex);
  for (const ReplayAnswer& answer : answers) book_->settle(answer, at);
  if (book_->totals.waiting == 0) book_->all_answered.notify_all();
}

void ReplayLedger::delivered(ReplayClock::time_point at) {
  const std::scoped_lock lock(book_->mutex);
  book_->end = std::max(book_->end, at);
}

bool ReplayLedger::await_answers(ReplayClock::duration timeout) const {
  std::unique_lock lock(book_->mutex);
  return book_->all_answered.wait_for(lock, timeout, [&] { return book_->totals.waiting == 0; });
}

ReplayTotals ReplayLedger::totals() const {
  const std::scoped_lock lock(book_->mutex);
  ReplayTotals totals = book_->totals;
  totals.latency = book_->latencies.summary();
  if (totals.sent > 0 && book_->end > book_->start) {
    totals.seconds = std::chrono::duration<double>(book_->end - book_->start).count();
  }
  return totals;
}

std::optional<LatencyMs> ReplayLedger::take_recent_latency() {
  const std::scoped_lock lock(book_->mutex);
  return std::exchange(book_->recent_latencies, {}).summary();
}

void ReplayLedger::restart() {
  const std::scoped_lock lock(book_->mutex);
  TEAMSKILL_CHECK(book_->totals.waiting == 0);
  book_->totals = {};
  book_->latencies = {};
}

}  // namespace teamskill
