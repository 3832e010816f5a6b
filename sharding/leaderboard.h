// Players in order of rating, and the steps that keep them so without sorting them all again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "sharding/roster.h"

namespace teamskill {

// Padding would add a third to a leaderboard's memory, and to the time of every merge.
#pragma pack(push, 4)
struct RankedPlayer {
  double rating = 0;
  PlayerNumber player = 0;
};
#pragma pack(pop)

// A bit for each player: ten million fit in a core's cache.
class PlayerSet {
 public:
  // Empties the set. Only numbers below `roster_size` may then be used.
  void reset(std::size_t roster_size) { words_.assign(roster_size / 64 + 1, 0); }
  // Makes room for later numbers, keeping the members.
  void grow(std::size_t roster_size) {
    if (words_.size() <= roster_size / 64) words_.resize(roster_size / 64 + 1);
  }
  bool contains(PlayerNumber player) const {
    return (words_[player / 64] >> (player % 64) & 1) != 0;
  }
  void insert(PlayerNumber player) { words_[player / 64] |= std::uint64_t{1} << (player % 64); }

 private:
  std::vector<std::uint64_t> words_;
};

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
