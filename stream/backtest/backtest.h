// Has several models forecast a history, each match before they learn from it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metrics/comparison.h"
#include "ratings/result.h"
#include "sharding/workers.h"
#include "stream/files/history.h"
#include "stream/pool.h"

namespace teamskill {

// A match passes if each of these tags has one of its values.
using TagFilter = std::map<std::string, std::set<std::string, std::less<>>>;

// Which matches are scored, and what the models may have seen by then.
struct Protocol {
  double warmup = 0;                  // This share of the history, from its start, is not scored.
  TagFilter test_only;                // Only these are scored,
  TagFilter train_only;               // and only these are learned from.
  std::string event_tag;              // Scores each of the tag's values apart. The rest need it.
  std::optional<double> window_days;  // Training starts this long before an event's first match,
  std::optional<double> gap_days;     // and leaves out this much just before it.
  bool freeze = false;                // Nothing is learned from an event's first match on.

  // The tags that the history must decode, in this order.
  std::vector<std::string> tags() const;
  std::size_t first_scored(std::size_t matches) const;
};

struct Backtest {
  std::uint64_t rated = 0;          // Matches in the history.
  std::vector<ModelScores> models;  // In the order of the matches, or event by event.
  std::vector<TimeMs> times;        // Runs parallel to each model's scores.
  std::vector<Period> events;
};

// Hears the share of the work that is done, or 0 if that is unknown. One thread at a time calls it.
using BacktestProgress = std::function<void(double share)>;

// A protocol with no tags streams the history once. Any other holds it in memory.
Result<Backtest> run_backtest(History& history, const PoolConfig& config, const Protocol& protocol,
                              Workers& workers, const BacktestProgress& progress);

}  // namespace teamskill
