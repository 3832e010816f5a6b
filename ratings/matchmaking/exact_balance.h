#pragma once

#include <vector>

#include "ratings/matchmaking/balance.h"

namespace teamskill {

// `balance` for a valid request of up to `exact_balance_players_max` players. Empty if the parties
// fit no split.
[[nodiscard]] std::vector<Matchup> balance_exactly(const BalanceRequest& request,
                                                   const Predictor& predict);

}  // namespace teamskill
