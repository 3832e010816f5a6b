#include "ratings/learners/glicko_update.h"

#include <cmath>

#include "ratings/math/functions.h"

namespace teamskill {
namespace {

struct Residual {
  double excess;
  double fall;  // Minus its derivative.
};

// Glickman's f(x), as a function of the change in log(volatility^2) and of the variance `drift`
// that it gives. It is multiplied through by the squared information, which is 0 for a certain
// result.
Residual residual(const Member& member, math::Correction games, double stiffness, double change,
                  double drift) {
  const double kept = 1 / (1 + games.variance_step * (member.belief.variance + drift));
  const double surprise = games.mean_step * kept;
  const double share = games.variance_step * drift * kept;
  const double evidence = (drift * surprise * surprise - share) / 2;
  return {.excess = evidence - change * stiffness,
          .fall = stiffness - evidence + share * (share / 2 + 2 * evidence)};
}

// Newton's method, kept inside a bracket.
double solve_change(const Member& member, math::Correction games, double stiffness) {
  constexpr int steps_max = 80;
  double low = -1 / stiffness;  // The evidence is never below -1/2.
  double high = 60;
  double change = 0;
  for (int step = 0; step < steps_max; ++step) {
    const auto [excess, fall] =
        residual(member, games, stiffness, change, period_variance(member) * math::exp(change));
    (excess > 0 ? low : high) = change;
    const double newton = change + excess / fall;
    const bool inside = fall > 0 && newton >= low && newton <= high;
    const bool settled = inside ? std::abs(newton - change) < 1e-7 : high - low < 1e-13;
    change = inside ? newton : (low + high) / 2;
    if (settled) break;
  }
  return change;
}

}  // namespace

double next_volatility(const Member& member, math::Correction games, double tau) noexcept {
  const double stiffness = 1 / (tau * tau);
  const auto [excess, fall] = residual(member, games, stiffness, 0, period_variance(member));
  // The change is usually tiny. One step then errs by about half its cube, and exp is a short sum.
  if (std::abs(excess) < 5e-4 * fall && std::abs(stiffness - fall) < 1e-3 * stiffness) {
    const double half = excess / (2 * fall);
    return member.extra * (1 + half * (1 + half * (1.0 / 2 + half * (1.0 / 6))));
  }
  return member.extra * math::exp(solve_change(member, games, stiffness) / 2);
}

}  // namespace teamskill
