// Forms matches from a queue of waiting tickets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ratings/matchmaking/matchup.h"
#include "ratings/result.h"

namespace teamskill {

struct Ticket {
  Party players;  // The entrants of all the tickets are numbered from 0, each in one ticket.
  double waited_seconds = 0;
};

// A match's unevenness is (p - q) / (p + q), for the best and the worst chance of winning among its
// teams. What is accepted rises in a line with the wait of its oldest ticket, from `tolerance` at
// once to anything at all after `patience_seconds`.
struct MatchmakingRules {
  std::size_t teams = 2;
  std::size_t team_size = 4;
  double tolerance = 0.2;  // Between two teams, 60 against 40.
  double patience_seconds = 60;
};

struct FormedMatch {
  Matchup matchup;
  std::vector<std::uint32_t> tickets;  // Positions in the queue, rising.
};

struct Matchmaking {
  std::vector<FormedMatch> matches;
  std::vector<std::uint32_t> waiting;  // Likewise.
};

// The ticket that has waited longest chooses first, and takes those nearest to it in skill. Pure.
[[nodiscard]] Result<Matchmaking> matchmake(std::span<const Ticket> tickets,
                                            const MatchmakingRules& rules,
                                            const Predictor& predict);

}  // namespace teamskill
