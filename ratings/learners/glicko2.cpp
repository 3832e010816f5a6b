// Glicko-2: Glickman, "Dynamic paired comparison models with stochastic variances", 2001. Each
// match is a rating period of its own. Volatility and deviation feed each other over a long
// history, so both are capped.

#include "ratings/learners/glicko_update.h"
#include "ratings/learners/logistic_scale.h"
#include "ratings/variants/team_model.h"

namespace teamskill {

struct Glicko2 : GlickoFamily {
  static constexpr bool has_extra = true;  // The volatility, for one head.

  double volatility = 0.06;
  double volatility_max = 0.12;
  double tau = 0.5;
  double periods_per_day = 0;

  std::vector<Setting> settings() {
    return {
        {"mu", mu, any_mean, {}, "A newcomer's rating"},
        {"sigma", sigma, any_deviation, {20, 500}, "A newcomer's deviation, and the cap on it"},
        {"volatility", volatility, {1e-6, 10}, {0.005, 0.12}, "A newcomer's volatility"},
        {"volatility_max",
         volatility_max,
         {1e-6, 10},
         {},
         "The cap on volatility, unless a newcomer's is higher"},
        {"tau", tau, {1e-6, 10}, {}, "How fast volatility may change"},
        {"periods_per_day",
         periods_per_day,
         {0, 1e6},
         {0, 2},
         "The rating periods that an idle day counts as"},
    };
  }

  double first_extra() const { return volatility; }

  void age(Member& member, TimeMs idle) const {
    if (periods_per_day > 0) grow(member, periods_per_day * period_variance(member), idle);
  }

  static math::Performance performance(const TeamSum& team) {
    return {.mean = team.mean, .variance = team.variance, .noise = logistic_noise(glicko2_scale)};
  }

  void update(Member& member, double weight, math::Correction correction) const {
    const double next =
        std::min(next_volatility(member, correction, tau), std::max(volatility_max, volatility));
    member.extra += weight * (next - member.extra);
    member.belief.variance += period_variance(member);
    member.belief = glicko_update(member.belief, weight, correction);
    member.belief.variance = std::min(member.belief.variance, member.heads * sigma * sigma);
  }
};

template ModelResult make_team_model<Glicko2>(const ModelSpec& spec);

}  // namespace teamskill
