#pragma once

#include <cstdint>
#include <vector>

#include "metrics/scores.h"

namespace teamskill {

enum class First : std::uint8_t { wins, draws, loses };

// The score of a two-team match in which the first team was given this chance.
inline MatchScore duel(double chance, First result) {
  MatchList list;
  list.matches.push_back({.team_count = 2});
  list.teams = {{.rank = static_cast<double>(result)}, {.rank = 1}};
  const Forecasts forecasts{{{.first_outperforms = chance}}, {{}, {}}};
  std::vector<MatchScore> scores;
  score_matches(list, forecasts, scores);
  return scores.front();
}

}  // namespace teamskill
