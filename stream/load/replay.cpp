#include "stream/load/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

namespace teamskill {
namespace {

// Waking for every event of a fast stream would take the CPU that is being measured. The wait that
// this adds counts as latency, like any other.
constexpr std::chrono::microseconds tick{250};

// Whatever has fallen due goes together. A sender that is behind does not flush, or the round trip
// to the broker would cap the rate.
Status send_on_schedule(std::span<ReplayParcel> parcels, Schedule& schedule, ReplayTarget& target,
                        ReplayLedger& ledger) {
  ReplayClock::time_point now = ReplayClock::now();
  for (ReplayParcel& parcel : parcels) parcel.due = schedule.next(parcel.time, now);
  for (; !parcels.empty(); now = ReplayClock::now()) {
    const auto late = std::ranges::upper_bound(parcels, now, {}, &ReplayParcel::due);
    const std::span<ReplayParcel> due(parcels.begin(), late);
    if (!due.empty()) {
      ledger.sending(due);
      TEAMSKILL_TRY(target.send(due));
      parcels = parcels.subspan(due.size());
    }
    if (parcels.empty()) break;
    TEAMSKILL_TRY(target.flush());
    std::this_thread::sleep_until(std::max(parcels.front().due, now + tick));
  }
  return {};
}

// Goes once through the history, or until `take` returns false. Returns how many rows it skipped.
Result<std::uint64_t> for_each_parcels(
    History& history, const PackerOptions& packing,
    const std::function<Result<bool>(std::span<ReplayParcel>)>& take) {
  Status status;
  const auto goes_on = [&](const Result<bool>& result) {
    if (!result) status = result.error();
    return result && *result;
  };
  Packer packer(history, packing,
                [&](std::span<ReplayParcel> parcels) { return goes_on(take(parcels)); });
  TEAMSKILL_TRY(history.for_each([&](Batch& batch) { return goes_on(packer.pack(batch)); }));
  TEAMSKILL_TRY(status);
  return packer.skipped();
}

class Searcher {
 public:
  Searcher(ReplayTarget& target, ReplayLedger& ledger, double first_rate,
           const SearchOptions& options, const std::function<void(const RateTrial&)>& tried)
      : target_(target), ledger_(ledger), options_(options), tried_(tried), search_(first_rate) {
    begin_trial(first_rate);
  }

  // False once the search is over.
  Result<bool> take(std::span<ReplayParcel> parcels) {
    while (!parcels.empty() && !over_) {
      const std::span<ReplayParcel> part = parcels.first(std::min(parcels.size(), events_left_));
      TEAMSKILL_TRY(send_on_schedule(part, schedule_, target_, ledger_));
      parcels = parcels.subspan(part.size());
      events_left_ -= part.size();
      if (events_left_ == 0) TEAMSKILL_TRY(end_trial());
    }
    return !over_;
  }

  bool over() const { return over_; }
  const std::vector<RateTrial>& trials() const { return trials_; }

 private:
  void begin_trial(double rate) {
    rate_ = rate;
    schedule_ = Schedule({.rate = rate}, 0);
    events_left_ = static_cast<std::size_t>(std::ceil(rate * options_.trial_seconds));
    ledger_.restart();
  }

  Status end_trial() {
    TEAMSKILL_TRY(target_.drain());
    const ReplayTotals totals = ledger_.totals();
    const bool broken = totals.waiting > 0 || totals.repeated > 0;
    if (std::exchange(warm_, true) || broken) {
      const bool passed = !broken && totals.latency && totals.latency->p99 <= options_.p99_ms;
      tried_(trials_.emplace_back(RateTrial{rate_, passed, totals}));
      search_.tried(passed);
    }
    const std::optional<double> next = search_.next_rate();
    over_ = broken || !next;
    if (next && !broken) begin_trial(*next);
    return {};
  }

  ReplayTarget& target_;
  ReplayLedger& ledger_;
  const SearchOptions& options_;
  const std::function<void(const RateTrial&)>& tried_;
  RateSearch search_;
  Schedule schedule_{{}, 0};
  double rate_ = 0;
  std::size_t events_left_ = 0;
  bool warm_ = false;
  bool over_ = false;
  std::vector<RateTrial> trials_;
};

}  // namespace

Result<ReplayOutcome> replay(History& history, ReplayTarget& target, ReplayLedger& ledger,
                             const ReplayOptions& options) {
  PackerOptions packing = options.packing;
  if (packing.copies > 1) packing.id_suffix = fmt::format("~{:x}", options.now);
  Schedule schedule(options.pace, options.now);
  const Result<std::uint64_t> skipped =
      for_each_parcels(history, packing, [&](std::span<ReplayParcel> parcels) -> Result<bool> {
        TEAMSKILL_TRY(send_on_schedule(parcels, schedule, target, ledger));
        return true;
      });
  TEAMSKILL_TRY(skipped);
  TEAMSKILL_TRY(target.drain());
  return ReplayOutcome{ledger.totals(), *skipped};
}

Result<std::vector<RateTrial>> search_rate(History& history, ReplayTarget& target,
                                           ReplayLedger& ledger, const ReplayOptions& options,
                                           const SearchOptions& search,
                                           const std::function<void(const RateTrial&)>& tried) {
  constexpr double usual_first_rate = 1000;
  TEAMSKILL_TRY(history.survey());
  if (history.summary().matches == 0) return Error{"the history has no match to send"};
  Searcher searcher(target, ledger, options.pace.rate.value_or(usual_first_rate), search, tried);
  PackerOptions packing = options.packing;
  for (std::uint64_t lap = 1; !searcher.over(); ++lap) {
    packing.id_suffix = fmt::format("~{:x}.{}", options.now, lap);
    TEAMSKILL_TRY(for_each_parcels(
        history, packing, [&](std::span<ReplayParcel> parcels) { return searcher.take(parcels); }));
  }
  return searcher.trials();
}

const RateTrial* best_trial(std::span<const RateTrial> trials) {
  const RateTrial* best = nullptr;
  for (const RateTrial& trial : trials) {
    if (trial.passed && (best == nullptr || trial.rate > best->rate)) best = &trial;
  }
  return best;
}

}  // namespace teamskill
