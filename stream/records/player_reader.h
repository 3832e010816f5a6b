// Reads player records back in, to start a pool from given ratings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/model.h"
#include "ratings/result.h"

namespace teamskill {

struct GivenRating {
  std::string player;
  double mu = 0;
  std::optional<double> sigma;
  std::optional<float> points;
  std::uint32_t matches = 0;
  TimeMs last_played = no_time;

  // Overwrites a row, as in Ladder::edit_players. With no `sigma` the row keeps its own, and with
  // no `points` they start from the rating.
  void apply(PlayerState& row) const;
};

// JSON Lines, a JSON array, or CSV with a header. Only `player` and `mu` are required, nobody may
// stand twice, and somebody must. An error starts with the line's number: "12: mu is missing".
[[nodiscard]] Result<std::vector<GivenRating>> read_player_records(std::string_view text);

}  // namespace teamskill
