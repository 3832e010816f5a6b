#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ratings/match.h"

namespace teamskill {

// A bit for each player: ten million fit in a core's cache.
class PlayerSet {
 public:
  // Empties the set. Only numbers below `roster_size` may then be used.
  void reset(std::size_t roster_size) { words_.assign(roster_size / 64 + 1, 0); }
  // Makes room for later numbers, keeping the members.
  void grow(std::size_t roster_size) {
    if (words_.size() <= roster_size / 64) words_.resize(roster_size / 64 + 1);
  }
  // Any number will do, even `anonymous_player`.
  void prefetch(PlayerNumber player) const {
    __builtin_prefetch(&words_[std::min<std::size_t>(player / 64, words_.size() - 1)]);
  }
  bool contains(PlayerNumber player) const {
    return (words_[player / 64] >> (player % 64) & 1) != 0;
  }
  void insert(PlayerNumber player) { words_[player / 64] |= std::uint64_t{1} << (player % 64); }
  void erase(PlayerNumber player) { words_[player / 64] &= ~(std::uint64_t{1} << (player % 64)); }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace teamskill
