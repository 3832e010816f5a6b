// The updates of Glicko and Glicko-2, with no caps. `games` are the steps of math/pairings.h, which
// add up over the games of a rating period.
#pragma once

#include "ratings/learners/learner.h"
#include "ratings/learners/logistic_scale.h"
#include "ratings/math/pairings.h"

namespace teamskill {

// Partial play takes its share of the full update, as it does in TrueSkill.
inline Belief glicko_update(Belief belief, double weight, math::Correction games) {
  const double informed = belief.variance / (1 + belief.variance * games.variance_step);
  return {.mean = belief.mean + weight * informed * games.mean_step,
          .variance = informed + (1 - weight * weight) * (belief.variance - informed)};
}

// The variance that a member's volatility, its `extra`, adds in one rating period.
inline double period_variance(const Member& member) {
  const double points = member.extra * glicko2_scale;
  return member.heads * points * points;
}

// The volatility after the period. `tau` limits how fast it changes.
[[nodiscard]] double next_volatility(const Member& member, math::Correction games,
                                     double tau) noexcept;

// What the two systems share.
struct GlickoFamily : BaseLearner {
  static constexpr bool fills_teams = true;

  double mu = 1500;
  double sigma = 350;

  static math::OddsRule odds_rule() { return {math::Curve::logistic, math::Quality::closeness}; }

  static void correct(const math::Contests& contests, std::span<math::Correction> corrections) {
    math::pairing_corrections(contests, {.weigh_by_certainty = true}, corrections);
  }

  // Idleness makes nobody less known than a newcomer.
  void grow(Member& member, double variance_per_day, TimeMs idle) const {
    const double grown =
        member.belief.variance + variance_per_day * (static_cast<double>(idle) / ms_per_day);
    member.belief.variance =
        std::max(member.belief.variance, std::min(grown, member.heads * sigma * sigma));
  }
};

}  // namespace teamskill
