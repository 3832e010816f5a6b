// The JSON bodies of the requests that only read. Unknown fields are ignored, and null is absent.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ratings/matchmaking/balance.h"
#include "ratings/matchmaking/matchmake.h"
#include "ratings/result.h"

namespace teamskill {

inline constexpr std::size_t lookup_players_max = 10'000;
inline constexpr std::size_t queued_players_max = 50'000;

struct LookupQuery {
  std::vector<std::string> players;
  TimeMs at = no_time;
};

// Who is to play, and in what.
struct Entrants {
  std::vector<std::string> names;
  std::vector<std::string> parties;  // By entrant: a name for the party, or empty for none.
  std::string mode;
  TimeMs at = no_time;
};

struct BalanceQuery {
  Entrants entrants;  // Sorted, so that the order of listing changes nothing.
  BalanceRequest request;
};

struct MatchmakeQuery {
  Entrants entrants;
  std::vector<Ticket> tickets;
  std::vector<std::string> ticket_ids;  // By ticket; empty where none was given.
  MatchmakingRules rules;
};

// The body's `at`, or `no_time`.
[[nodiscard]] Result<TimeMs> parse_at(const std::string& body);
[[nodiscard]] Result<LookupQuery> parse_lookup(const std::string& body);
// Only the `anonymous` ids may stand more than once.
[[nodiscard]] Result<BalanceQuery> parse_balance(const std::string& body,
                                                 std::span<const std::string> anonymous);
[[nodiscard]] Result<MatchmakeQuery> parse_matchmake(const std::string& body,
                                                     std::span<const std::string> anonymous);

}  // namespace teamskill
