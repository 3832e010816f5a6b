// TrueSkill: Herbrich, Minka and Graepel, "TrueSkill: A Bayesian Skill Rating System", 2006.

#include "ratings/learners/learner.h"
#include "ratings/math/functions.h"
#include "ratings/math/ranking.h"
#include "ratings/variants/team_model.h"

namespace teamskill {

struct TrueSkill : BaseLearner {
  static constexpr bool models_draws = true;

  double mu = 25;
  double sigma = 25.0 / 3;
  double beta = 25.0 / 6;
  double tau = 25.0 / 300;
  double draw_probability = 0.1;
  double draw_margin = 0;

  double margin_square_per_team = 0;
  double margin_square_per_head = 0;

  // Forecasts depend only on the ratios of the deviations, so tuning leaves sigma to set the scale.
  std::vector<Setting> settings() {
    return {
        {"mu", mu, any_mean, {}, "A newcomer's mean"},
        {"sigma", sigma, any_deviation, {}, "A newcomer's deviation"},
        {"beta", beta, any_deviation, {sigma / 10, sigma * 20}, "The deviation of one performance"},
        {"tau", tau, any_amount, {0, sigma / 4}, "The deviation of the drift before each match"},
        {"draw_probability", draw_probability, {0, 0.999}, {}, "How often equal teams draw"},
        {"draw_margin",
         draw_margin,
         any_amount,
         {},
         "A fixed margin in rating points; above 0, it replaces draw_probability"},
    };
  }

  // The preset's margin would silence a draw probability that the user has asked for.
  void use_paper_preset(const ModelSpec& spec) {
    if (!spec.settings.contains("draw_probability")) draw_margin = 0.5;
  }

  void derive_constants() {
    const double margin = math::normal_quantile((1 - draw_probability) / 2) * beta;
    margin_square_per_team = draw_margin * draw_margin / 2;
    margin_square_per_head = draw_margin > 0 ? 0 : margin * margin;
  }

  double drift() const { return tau * tau; }

  static math::OddsRule odds_rule() { return {math::Curve::normal, math::Quality::draw_density}; }

  math::Performance performance(const TeamSum& team) const {
    return {.mean = team.mean,
            .variance = team.variance,
            .noise = team.presence_square * (beta * beta),
            .margin_square = margin_square_per_team + team.heads * margin_square_per_head};
  }

  static void correct(const math::Contests& contests, std::span<math::Correction> corrections) {
    math::rank_corrections(contests, corrections);
  }

  void update(Member& member, double weight, math::Correction correction) const {
    // Rounding alone could take the whole variance, when beta is tiny beside sigma.
    update_gaussian(member, drift(), weight, correction, 1e-16);
  }
};

template ModelResult make_team_model<TrueSkill>(const ModelSpec& spec);

}  // namespace teamskill
