// What makes teams of different sizes comparable within a match.
#pragma once

#include <algorithm>
#include <cstddef>

#include "ratings/learners/learner.h"
#include "ratings/variants/lineup.h"

namespace teamskill {

// Turns a team's sums into its performance, filling up the smaller teams if the learner asks.
template <typename Learner>
class MatchScale {
 public:
  MatchScale(const Learner& learner, const MatchList& list, const Match& match,
             Purpose purpose = Purpose::update)
      : learner_(learner), list_(list), purpose_(purpose) {
    if constexpr (Learner::fills_teams) {
      for (const Team& team : list.teams_of(match)) largest_ = std::max(largest_, presence(team));
    }
  }

  double fill(const Team& team) const {
    if constexpr (Learner::fills_teams) return largest_ / presence(team);
    return 1;
  }

  // What is expected before the match. It carries no rank.
  math::Performance expected(TeamSum sum, const Team& team) const {
    const double scale = fill(team);
    return learner_.performance({.mean = sum.mean * scale,
                                 .variance = sum.variance * scale,
                                 .presence = sum.presence * scale + presence_min,
                                 .presence_square = sum.presence_square * scale + presence_min,
                                 .heads = sum.heads * scale});
  }

  // What the result is measured against.
  math::Performance played(TeamSum sum, const Team& team) const {
    sum.variance += sum.presence_square * learner_.drift();
    math::Performance performance = expected(sum, team);
    performance.rank = team.rank;
    return performance;
  }

 private:
  double presence(const Team& team) const {
    double total = 0;
    for (const Seat& seat : list_.seats_of(team)) total += weight_of(seat, purpose_);
    return std::max(1e-280, total);  // Any less, and the ratio of two could overflow.
  }

  const Learner& learner_;
  const MatchList& list_;
  Purpose purpose_;
  double largest_ = 0;
};

inline std::size_t smallest_team(std::span<const Team> teams) {
  return std::ranges::min(teams, {}, &Team::size).size;
}

// A larger team has disproportionately more subgroups. This weight on each of them keeps the ratio
// of the teams' sizes at every level.
inline double level_share(const Level& level, std::size_t team_size, std::size_t smallest) {
  if (team_size == smallest) return 1;
  return static_cast<double>(binomials[smallest - 1][level.size - 1]) /
         binomials[team_size - 1][level.size - 1];
}

}  // namespace teamskill
