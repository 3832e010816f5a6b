// What a base learner gives the variants, which run it once for players and once for each size of
// subgroup. To add a learner, write one file like elo.cpp and list it in ratings/registry.cpp.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "ratings/math/contest.h"
#include "ratings/math/odds.h"
#include "ratings/model.h"
#include "ratings/settings.h"

namespace teamskill {

// A player, or a subgroup standing in for one.
struct Member {
  Belief belief;
  double heads = 1;  // How many players it stands for; its prior, noise and drift scale with it.
  double extra = 0;  // The learner's own number, kept if `has_extra`.
};

// A team's members added up, each with its weight w.
struct TeamSum {
  double mean = 0;             // Of w * mean.
  double variance = 0;         // Of w^2 * variance.
  double presence = 0;         // Of w * heads.
  double presence_square = 0;  // Of w^2 * heads.
  double heads = 0;

  void add(const Member& member, double weight) {
    mean += weight * member.belief.mean;
    variance += weight * weight * member.belief.variance;
    presence += weight * member.heads;
    presence_square += weight * weight * member.heads;
  }
};

// The least a team counts as present. The square of a tiny weight is 0, and noise must not be.
inline constexpr double presence_min = 1e-60;

// A learner derives from this, hides the defaults it disagrees with, and adds:
//
//   double mu, sigma;                                  // A newcomer.
//   std::vector<Setting> settings();
//   math::OddsRule odds_rule() const;
//   math::Performance performance(const TeamSum&) const;  // Without the rank.
//   void correct(const math::Contests&, std::span<math::Correction>) const;
//   void update(Member&, double weight, math::Correction) const;
//
// It may also have:
//
//   void use_paper_preset(const ModelSpec&);  // Called before the settings are applied.
//   void derive_constants();                  // Called after.
struct BaseLearner {
  // On a scale with no true zero, a smaller team is filled up with copies of its average member.
  static constexpr bool fills_teams = false;
  static constexpr bool models_draws = false;  // Otherwise forecasts use the observed draw rate.
  static constexpr bool has_extra = false;

  static double first_extra() { return 0; }
  static double drift() { return 0; }  // The variance each head gains as a match begins.
  static void age(Member& /*member*/, TimeMs /*idle*/) {}
};

// Wide enough for any scale in use, and narrow enough that no product of them overflows.
inline constexpr Range any_mean = {-1e9, 1e9};
inline constexpr Range any_deviation = {1e-6, 1e9};
inline constexpr Range any_amount = {0, 1e9};

// The update of every learner whose team performance is a weighted sum of Gaussians.
inline void update_gaussian(Member& member, double drift, double weight,
                            math::Correction correction, double kept_share_min) {
  const double variance = member.belief.variance + member.heads * drift;
  const double reach = weight * variance;
  member.belief.mean += reach * correction.mean_step;
  member.belief.variance =
      variance * std::max(kept_share_min, 1 - weight * reach * correction.variance_step);
}

}  // namespace teamskill
