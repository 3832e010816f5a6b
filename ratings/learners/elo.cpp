// Elo: "The Rating of Chessplayers, Past and Present", 1978. Every member moves by the whole step.

#include <numbers>

#include "ratings/learners/learner.h"
#include "ratings/learners/logistic_scale.h"
#include "ratings/math/pairings.h"
#include "ratings/variants/team_model.h"

namespace teamskill {

struct Elo : BaseLearner {
  static constexpr bool fills_teams = true;
  static constexpr double sigma = 0;

  double mu = 1500;
  double k_factor = 24;
  bool gaussian = false;
  double alpha = 0.07;
  double beta = 193.4364;

  std::vector<Setting> settings() {
    return {
        {"mu", mu, any_mean, {}, "A newcomer's rating"},
        {"curve", gaussian, {"logistic", "gaussian"}, "How a lead becomes an expected score"},
        {"k_factor", k_factor, any_amount, gaussian ? Range{} : Range{1, 100},
         "The most one match can move a rating, on the logistic curve"},
        {"alpha",
         alpha,
         {0, 10},
         gaussian ? Range{0.005, 0.5} : Range{},
         "On the gaussian curve, that most is alpha * beta * sqrt(pi)"},
        {"beta",
         beta,
         any_deviation,
         {},
         "The deviation of one performance, on the gaussian curve"},
    };
  }

  void use_paper_preset(const ModelSpec& /*spec*/) { gaussian = true; }

  math::Curve curve() const { return gaussian ? math::Curve::normal : math::Curve::logistic; }
  math::OddsRule odds_rule() const { return {curve(), math::Quality::closeness}; }

  math::Performance performance(const TeamSum& team) const {
    return {.mean = team.mean,
            .noise = gaussian ? team.presence * (beta * beta) : logistic_noise(elo_scale)};
  }

  void correct(const math::Contests& contests, std::span<math::Correction> corrections) const {
    math::pairing_corrections(contests, {.curve = curve()}, corrections);
  }

  void update(Member& member, double weight, math::Correction correction) const {
    const double step = gaussian ? alpha * beta * (1 / std::numbers::inv_sqrtpi) : k_factor;
    member.belief = {.mean = member.belief.mean + weight * step * correction.mean_step};
  }
};

template ModelResult make_team_model<Elo>(const ModelSpec& spec);

}  // namespace teamskill
