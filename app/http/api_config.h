#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "stream/formats/input_config.h"

namespace teamskill {

struct ApiConfig {
  std::string listen = "127.0.0.1:8080";
  InputConfig input = {};  // Line-ups follow the pool's rules, such as which ids are anonymous.
  // A player with fewer matches is provisional, and left off the leaderboards.
  std::uint32_t leaderboard_min_matches = 5;
  // For each pool's latest matches, behind GET /matches/{id} and a player's /history.
  std::size_t history_mebibytes = 256;
};

}  // namespace teamskill
