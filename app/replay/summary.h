// A replay's figures, for a person or as JSON.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <thread>

#include "stream/load/replay.h"
#include "stream/load/replay_ledger.h"

namespace teamskill {

// Each is whole lines of text, or one line of JSON.
struct ReplaySummary {
  bool json = false;
  bool waited = true;  // Whether answers were read.

  std::string of_replay(const ReplayOutcome& outcome) const;
  std::string of_trial(const RateTrial& trial) const;
  std::string of_search(std::span<const RateTrial> trials, double p99_ms) const;

  // Prints each interval's rate and latency to standard error, until the thread is destroyed.
  [[nodiscard]] std::jthread keep_printing(ReplayLedger& ledger,
                                           std::chrono::duration<double> interval) const;
};

}  // namespace teamskill
