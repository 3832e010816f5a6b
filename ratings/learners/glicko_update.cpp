#include "ratings/learners/glicko_update.h"

#include <cmath>

#include "ratings/learners/logistic_scale.h"
#include "ratings/math/functions.h"

namespace teamskill {

double period_variance(const Member& member) noexcept {
  const double points = member.extra * glicko2_scale;
  return member.heads * points * points;
}

// Solves Glickman's f(x) = 0 for the change in log(volatility^2), by Newton's method kept inside a
// bracket. f is multiplied through by the squared information, which is 0 for a certain result.
double next_volatility(const Member& member, math::Correction games, double tau) noexcept {
  constexpr int steps_max = 80;
  const double stiffness = 1 / (tau * tau);
  double low = -tau * tau;  // The evidence is never below -1/2.
  double high = 60;
  double change = 0;
  double drift = period_variance(member);
  for (int step = 0; step < steps_max; ++step) {
    const double kept = 1 / (1 + games.variance_step * (member.belief.variance + drift));
    const double surprise = games.mean_step * kept;
    const double share = games.variance_step * drift * kept;
    const double evidence = (drift * surprise * surprise - share) / 2;
    const double excess = evidence - change * stiffness;
    const double fall = stiffness - evidence + share * (share / 2 + 2 * evidence);
    (excess > 0 ? low : high) = change;

    const double newton = change + excess / fall;
    const bool inside = fall > 0 && newton >= low && newton <= high;
    const bool settled = inside ? std::abs(newton - change) < 1e-7 : high - low < 1e-13;
    change = inside ? newton : (low + high) / 2;
    if (settled) break;
    drift = period_variance(member) * math::exp(change);
  }
  return member.extra * math::exp(change / 2);
}

}  // namespace teamskill
