#include "ratings/chemistry/forecast.h"

#include <cmath>

#include "ratings/chemistry/scratch.h"
#include "ratings/math/odds.h"

namespace teamskill::chemistry {
namespace {

MatchForecast forecast_two(const Field& field, std::span<TeamForecast> teams) {
  const Squad& first = field.squads[0];
  const Squad& second = field.squads[1];
  const double deviation =
      std::sqrt((first.variance + first.noise) + (second.variance + second.noise));
  const double lead = (field.forecast_mean(first) - field.forecast_mean(second)) / deviation;
  const Chances chances(log_odds_per_deviation * field.mode->sharpness * lead,
                        field.mode->draw_odds);
  teams[0].win_probability = chances.win;
  teams[1].win_probability = chances.loss;
  const double outperforms = chances.win / (chances.win + chances.loss);
  return {.quality = 4 * outperforms * (1 - outperforms),
          .draw_probability = chances.draw,
          .first_outperforms = outperforms};
}

MatchForecast forecast_many(const Field& field, std::span<TeamForecast> teams) {
  const auto performances = thread_scratch<math::Performance>(teams.size());
  const auto wins = thread_scratch<double>(teams.size());
  for (std::size_t team = 0; team < teams.size(); ++team) {
    const Squad& squad = field.squads[team];
    performances[team] = {.mean = field.mode->sharpness * field.forecast_mean(squad),
                          .variance = squad.variance,
                          .noise = squad.noise};
  }
  const auto size = static_cast<std::uint32_t>(teams.size());
  math::Odds odds;
  math::contest_odds({performances, {&size, 1}}, {.quality = math::Quality::closeness}, {&odds, 1},
                     wins);
  for (std::size_t team = 0; team < teams.size(); ++team) teams[team].win_probability = wins[team];
  return {.quality = odds.quality};
}

}  // namespace

void write_forecasts(const Field& field, std::uint32_t index) {
  const Block& block = field.block;
  const std::span teams(block.team_forecasts + block.list->matches[index].first_team,
                        field.squads.size());
  for (std::size_t team = 0; team < teams.size(); ++team) {
    teams[team].strength = field.config.sigma * field.forecast_mean(field.squads[team]);
    teams[team].chemistry = field.config.sigma * field.squads[team].chemistry;
  }
  block.match_forecasts[index] =
      teams.size() == 2 ? forecast_two(field, teams) : forecast_many(field, teams);
}

}  // namespace teamskill::chemistry
