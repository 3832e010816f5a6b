// Sends a history to a service on a fixed schedule, and measures what comes of it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "stream/files/history.h"
#include "stream/load/packer.h"
#include "stream/load/replay_ledger.h"
#include "stream/load/schedule.h"
#include "stream/load/target.h"

namespace teamskill {

struct ReplayOptions {
  Pace pace;
  PackerOptions packing;
  TimeMs now = 0;  // The wall clock, which also makes this run's fresh ids.
};

struct ReplayOutcome {
  ReplayTotals totals;  // What is still waiting is lost.
  std::uint64_t skipped = 0;
};

// The history must skip invalid rows: the packing options decide what becomes of them.
Result<ReplayOutcome> replay(History& history, ReplayTarget& target, ReplayLedger& ledger,
                             const ReplayOptions& options);

struct SearchOptions {
  double p99_ms = 100;
  double trial_seconds = 5;
};

struct RateTrial {
  double rate = 0;
  bool passed = false;
  ReplayTotals totals;
};

// Tries rate after rate, from `options.pace.rate`, going round the history with fresh match ids as
// often as it takes. A first, unreported trial warms the service up. The search ends early at a
// trial that loses or repeats a match.
Result<std::vector<RateTrial>> search_rate(History& history, ReplayTarget& target,
                                           ReplayLedger& ledger, const ReplayOptions& options,
                                           const SearchOptions& search,
                                           const std::function<void(const RateTrial&)>& tried);

// The fastest that passed, if any did.
[[nodiscard]] const RateTrial* best_trial(std::span<const RateTrial> trials);

}  // namespace teamskill
