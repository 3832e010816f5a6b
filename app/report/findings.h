// What a backtest found, and its three forms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "metrics/comparison.h"
#include "stream/backtest/backtest.h"

namespace teamskill {

struct ScoredPeriod {
  Period period;
  std::vector<Scorecard> cards;  // By model.
};

struct Findings {
  std::vector<std::string> sources;
  std::uint64_t rated = 0;
  std::vector<ComparedModel> models;
  std::vector<ScoredPeriod> events;

  // Log loss, unless most matches had more than two teams.
  Figure leading_figure() const;
  // One sentence on which model did best, and whether that could be chance.
  std::string verdict() const;
};

[[nodiscard]] Findings make_findings(const Backtest& backtest, std::vector<std::string> sources);
// The events if they are few enough to plot, or else stretches of equal length.
[[nodiscard]] std::vector<ScoredPeriod> make_timeline(const Backtest& backtest);

// "64.7%" or "0.6360"; "-" if undefined.
[[nodiscard]] std::string figure_text(const FigureInfo& info, double value);
// Half of the interval's width, with no unit; empty if undefined.
[[nodiscard]] std::string margin_text(const FigureInfo& info, const Estimate& estimate);
// With its sign, in points for a percentage.
[[nodiscard]] std::string difference_text(const FigureInfo& info, double value);
[[nodiscard]] bool is_gain(const FigureInfo& info, const Estimate& difference);

[[nodiscard]] std::string findings_table(const Findings& findings);
[[nodiscard]] std::string findings_json(const Findings& findings);
// A page that needs no other file and runs no script.
[[nodiscard]] std::string findings_page(const Findings& findings,
                                        const std::vector<ScoredPeriod>& timeline);

}  // namespace teamskill
