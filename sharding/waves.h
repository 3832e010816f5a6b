#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ratings/match.h"

namespace teamskill {

// Sorts matches into waves. No player is twice in a wave, so neither is any subgroup, and a
// player's matches keep their order. Rating wave by wave therefore equals rating one by one.
class Waves {
 public:
  static constexpr std::size_t matches_max = 1024;

  // Schedules the list's matches from `begin` up to `end`.
  void schedule(const MatchList& list, std::size_t begin, std::size_t end);

  std::size_t size() const { return starts_.size() - 2; }
  // Indexes into the list's matches, rising.
  std::span<const std::uint32_t> operator[](std::size_t wave) const {
    return {order_.data() + starts_[wave], order_.data() + starts_[wave + 1]};
  }

 private:
  using Mark = std::uint16_t;
  // The last wave that holds the player. Players share marks, so that the table stays in cache
  // however many there are. Sharing can only put a match in a later wave than it needed.
  std::vector<Mark> marks_;
  Mark last_wave_ = 0;  // Wave numbers run on between calls, which saves clearing the marks.
  std::vector<Mark> wave_of_;
  std::vector<std::uint32_t> starts_{0, 0};
  std::vector<std::uint32_t> order_;
};

}  // namespace teamskill
