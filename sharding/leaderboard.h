// Players in order of rating, and the steps that keep them so without sorting them all again.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "sharding/player_set.h"
#include "sharding/roster.h"

namespace teamskill {

// Padding would add a third to a leaderboard's memory, and to the time of every merge.
#pragma pack(push, 4)
struct RankedPlayer {
  double rating = 0;
  PlayerNumber player = 0;
};
#pragma pack(pop)

// Best first, and equal ratings by the bytes of the name.
void sort_standings(std::span<RankedPlayer> standings, const Roster& roster);

// Makes `merged` of `changes` and those of `old` whose player is not `changed`. Both come sorted.
// One sequential pass beats a tree here, where a second's changes fall all over the table.
void merge_standings(std::span<const RankedPlayer> old, const PlayerSet& changed,
                     std::span<const RankedPlayer> changes, const Roster& roster,
                     std::vector<RankedPlayer>& merged);

// How many of the sorted standings come before this rating and name.
[[nodiscard]] std::size_t count_ahead(std::span<const RankedPlayer> standings, double rating,
                                      std::string_view name, const Roster& roster);

}  // namespace teamskill
