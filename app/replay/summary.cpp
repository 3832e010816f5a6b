#include "app/replay/summary.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>

namespace teamskill {
namespace {

using Json = nlohmann::ordered_json;

// Events that the service has dealt with or, if nobody listens for that, events sent.
std::uint64_t done(const ReplayTotals& totals) { return totals.sent - totals.waiting; }

double rate_of(std::uint64_t events, double seconds) {
  return seconds > 0 ? static_cast<double>(events) / seconds : 0;
}

Json latency_json(const std::optional<LatencyMs>& latency) {
  if (!latency) return nullptr;
  return {{"p50", latency->p50},
          {"p95", latency->p95},
          {"p99", latency->p99},
          {"p999", latency->p999},
          {"max", latency->max}};
}

std::string latency_text(const std::optional<LatencyMs>& latency) {
  if (!latency) return "no match rated";
  return fmt::format("p50 {:.1f}  p95 {:.1f}  p99 {:.1f}  p99.9 {:.1f}  max {:.1f} ms",
                     latency->p50, latency->p95, latency->p99, latency->p999, latency->max);
}

Json totals_json(const ReplayTotals& totals, bool waited) {
  Json object{{"sent", totals.sent},
              {"seconds", totals.seconds},
              {"rate", rate_of(done(totals), totals.seconds)}};
  if (waited) {
    object.update({{"rated", totals.rated},
                   {"duplicates", totals.duplicates},
                   {"rejected", totals.rejected},
                   {"lost", totals.waiting},
                   {"repeated", totals.repeated},
                   {"latency_ms", latency_json(totals.latency)}});
  }
  return object;
}

Json trial_json(const RateTrial& trial) {
  Json object{{"offered_rate", trial.rate}, {"passed", trial.passed}};
  object.update(totals_json(trial.totals, true));
  return object;
}

std::string running_line(const ReplaySummary& style, double seconds, double rate,
                         const ReplayTotals& totals, const std::optional<LatencyMs>& latency) {
  if (style.json) {
    const Json object{{"seconds", seconds},
                      {"sent", totals.sent},
                      {"waiting", totals.waiting},
                      {"rate", rate},
                      {"latency_ms", latency_json(latency)}};
    return object.dump();
  }
  std::string sent = fmt::format("{:5.0f} s  sent {:<9} {:8.0f}/s", seconds, totals.sent, rate);
  if (!style.waited) return sent;
  return fmt::format("{}  waiting {:<7} {}", sent, totals.waiting, latency_text(latency));
}

}  // namespace

std::string ReplaySummary::of_replay(const ReplayOutcome& outcome) const {
  const ReplayTotals& totals = outcome.totals;
  if (json) {
    Json object = totals_json(totals, waited);
    object["skipped"] = outcome.skipped;
    return object.dump() + '\n';
  }
  std::string text = fmt::format("Sent     {}", totals.sent);
  if (waited) {
    text +=
        fmt::format(": rated {}, duplicates {}, rejected {}, lost {}, repeated {}", totals.rated,
                    totals.duplicates, totals.rejected, totals.waiting, totals.repeated);
  }
  if (outcome.skipped > 0) text += fmt::format("\nSkipped  {}", outcome.skipped);
  text += fmt::format("\nRate     {:.0f} a second over {:.2f} s\n",
                      rate_of(done(totals), totals.seconds), totals.seconds);
  if (waited) text += fmt::format("Latency  {}\n", latency_text(totals.latency));
  return text;
}

std::string ReplaySummary::of_trial(const RateTrial& trial) const {
  if (json) return trial_json(trial).dump() + '\n';
  return fmt::format("{:9.0f}/s  {}  {}\n", trial.rate, trial.passed ? "holds" : "fails",
                     latency_text(trial.totals.latency));
}

std::string ReplaySummary::of_search(std::span<const RateTrial> trials, double p99_ms) const {
  const RateTrial* best = best_trial(trials);
  if (json) {
    Json object{{"highest_rate", best != nullptr ? Json(best->rate) : Json()},
                {"p99_bound_ms", p99_ms},
                {"trials", Json::array()}};
    for (const RateTrial& trial : trials) object["trials"].push_back(trial_json(trial));
    return object.dump() + '\n';
  }
  if (best == nullptr) return {};
  return fmt::format("Rate     {:.0f} a second is the highest with p99 within {} ms\nLatency  {}\n",
                     best->rate, p99_ms, latency_text(best->totals.latency));
}

std::jthread ReplaySummary::keep_printing(ReplayLedger& ledger,
                                          std::chrono::duration<double> interval) const {
  return std::jthread([style = *this, &ledger, interval](const std::stop_token& stop) {
    const auto start = ReplayClock::now();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    double seconds_before = 0;
    std::uint64_t done_before = 0;
    while (!alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      const double seconds = std::chrono::duration<double>(ReplayClock::now() - start).count();
      const ReplayTotals totals = ledger.totals();
      const double rate = rate_of(done(totals) - done_before, seconds - seconds_before);
      fmt::print(stderr, "{}\n",
                 running_line(style, seconds, rate, totals, ledger.take_recent_latency()));
      seconds_before = seconds;
      done_before = done(totals);
    }
  });
}

}  // namespace teamskill
