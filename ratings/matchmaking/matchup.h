// Matches that might be played, and how uneven they would be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ratings/rated.h"

namespace teamskill {

// The most players in a match that is to be balanced or formed.
inline constexpr std::size_t matchup_players_max = 256;

// A player, as a position in the caller's own list.
using Entrant = std::uint32_t;
inline constexpr Entrant stand_in = 0xFFFF'FFFF;  // A newcomer who only makes up the numbers.

using Party = std::vector<Entrant>;                 // Players who stay together; perhaps just one.
using Matchup = std::vector<std::vector<Entrant>>;  // By team.

// Forecasts each match-up. The teams' forecasts come in the order of the match-ups and their teams.
using Predictor = std::function<Forecasts(std::span<const Matchup>)>;

// 0 for a perfectly fair match. With two teams it is the gap between their chances of winning, and
// with more, between the expected performances of the strongest and the weakest.
[[nodiscard]] double imbalance(std::span<const TeamForecast> teams);

// What each of the first `players` entrants is worth to a team of stand-ins, chemistry aside.
[[nodiscard]] std::vector<double> solo_strengths(std::size_t players, std::size_t team_size,
                                                 const Predictor& predict);

}  // namespace teamskill
