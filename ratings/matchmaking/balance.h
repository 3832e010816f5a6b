// The fairest ways to split some players into teams.
#pragma once

#include <cstddef>
#include <vector>

#include "ratings/matchmaking/matchup.h"
#include "ratings/result.h"

namespace teamskill {

inline constexpr std::size_t exact_balance_players_max = 16;
inline constexpr std::size_t splits_max = 100;

struct BalanceRequest {
  std::size_t players = 0;          // The entrants are numbered from 0.
  std::vector<Party> parties = {};  // No player is in two. Those in none are on their own.
  std::size_t teams = 2;            // Their sizes differ by at most one.
  std::size_t splits = 5;           // How many are wanted.
};

// Different splits, from the least `imbalance` up. With up to `exact_balance_players_max` players
// there are none fairer; with more they are the best that a search found. The same request and
// forecasts give the same splits. Pure.
[[nodiscard]] Result<std::vector<Matchup>> balance(const BalanceRequest& request,
                                                   const Predictor& predict);

}  // namespace teamskill
