#include "ratings/matchmaking/matchup.h"

#include <algorithm>
#include <cmath>

namespace teamskill {

double imbalance(std::span<const TeamForecast> teams) {
  if (teams.size() == 2) return std::abs(teams[0].win_probability - teams[1].win_probability);
  const auto [weakest, strongest] = std::ranges::minmax(teams, {}, &TeamForecast::strength);
  return strongest.strength - weakest.strength;
}

std::vector<double> solo_strengths(std::size_t players, std::size_t team_size,
                                   const Predictor& predict) {
  // A team's strength does not depend on whom it faces, so one match-up measures two players.
  std::vector<Matchup> matchups((players + 1) / 2, Matchup(2, Party(team_size, stand_in)));
  for (Entrant player = 0; player < players; ++player) matchups[player / 2][player % 2][0] = player;
  const Forecasts forecasts = predict(matchups);
  std::vector<double> strengths(players);
  for (std::size_t i = 0; i < players; ++i) strengths[i] = forecasts.teams[i].strength;
  return strengths;
}

}  // namespace teamskill
