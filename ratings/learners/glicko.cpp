// Glicko: Glickman, "Parameter estimation in large dynamic paired comparison experiments", 1999.
// Each match is a rating period of its own.

#include "ratings/learners/glicko_update.h"
#include "ratings/learners/logistic_scale.h"
#include "ratings/variants/team_model.h"

namespace teamskill {

struct Glicko : GlickoFamily {
  double c = 8;  // From a deviation of 50 back to 350 in about five years.
  double sigma_min = 30;

  std::vector<Setting> settings() {
    return {
        {"mu", mu, any_mean, {}, "A newcomer's rating"},
        {"sigma",
         sigma,
         any_deviation,
         {20, 500},
         "A newcomer's deviation, and the most idleness brings"},
        {"c", c, any_amount, {0, 30}, "Each idle day adds c squared to the variance"},
        {"sigma_min",
         sigma_min,
         any_amount,
         {0, 100},
         "The least deviation that play brings, so that a busy player's rating can still move"},
    };
  }

  void use_paper_preset(const ModelSpec& /*spec*/) {
    sigma = 100;
    c = 0;
    sigma_min = 0;
  }

  void age(Member& member, TimeMs idle) const { grow(member, member.heads * c * c, idle); }

  static math::Performance performance(const TeamSum& team) {
    return {.mean = team.mean, .variance = team.variance, .noise = logistic_noise(elo_scale)};
  }

  void update(Member& member, double weight, math::Correction correction) const {
    const double least = std::min(member.belief.variance, member.heads * sigma_min * sigma_min);
    member.belief = glicko_update(member.belief, weight, correction);
    member.belief.variance = std::max(member.belief.variance, least);
  }
};

template ModelResult make_team_model<Glicko>(const ModelSpec& spec);

}  // namespace teamskill
