// Rates one history under many settings.
#pragma once

#include <cstddef>

#include "metrics/scores.h"
#include "ratings/model.h"
#include "sharding/subgroup_budget.h"

namespace teamskill {

// Matches by their place in the history: from `first`, up to but not including `end`.
struct MatchRange {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
};

struct TrialScore {
  // What the search lowers, for each match. With two teams it is the backtest's log loss plus that
  // of the draw forecast. With more it is the log loss of the winner forecast plus the pair error.
  double loss = 0;
  ScoreSums sums;
};

// Any number of threads may call `score` at once.
class Trials {
 public:
  // `history` is as a pool accepted it.
  Trials(const MatchList& history, const SubgroupBudget& budget);

  // Rates from the start to the end of `scored`, and never looks beyond. `spec` must be valid.
  TrialScore score(const ModelSpec& spec, MatchRange scored) const;

 private:
  const MatchList& history_;
  SubgroupBudget budget_;
};

}  // namespace teamskill
