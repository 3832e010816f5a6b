#include "sharding/waves.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "ratings/check.h"

namespace teamskill {
namespace {

// Two matches then share a mark by chance about once in a thousand, but for the very largest.
std::size_t marks_for(std::size_t seats) {
  return std::bit_ceil(std::clamp<std::size_t>(1000 * seats * seats, 1 << 16, 1 << 21));
}

}  // namespace

void Waves::schedule(const MatchList& list, std::size_t begin, std::size_t end) {
  TEAMSKILL_CHECK(begin < end && end - begin <= matches_max);
  const std::size_t mask = marks_for(list.seats.size() / list.matches.size()) - 1;
  if (marks_.size() <= mask) marks_.resize(mask + 1);
  Mark* marks = marks_.data();
  if (last_wave_ > std::numeric_limits<Mark>::max() - matches_max) {
    std::ranges::fill(marks_, 0);
    last_wave_ = 0;
  }
  // Each match waits for the marks of the one before, so a miss in that loop would overlap nothing.
  for (std::size_t match = begin; match < end; ++match) {
    for (const Seat& seat : list.seats_of(list.matches[match])) {
      __builtin_prefetch(&marks[seat.player & mask]);
    }
  }
  const Mark earlier = last_wave_;
  Mark last = earlier;
  wave_of_.resize(end - begin);
  for (std::size_t match = begin; match < end; ++match) {
    const auto seats = list.seats_of(list.matches[match]);
    Mark wave = earlier;
    for (const Seat& seat : seats) wave = std::max(wave, marks[seat.player & mask]);
    ++wave;
    for (const Seat& seat : seats) {
      if (seat.player != anonymous_player) marks[seat.player & mask] = wave;
    }
    wave_of_[match - begin] = wave - earlier - 1;
    last = std::max(last, wave);
  }
  last_wave_ = last;

  // A counting sort. Placing the matches moves each wave's start down one place, to its own.
  starts_.assign(last - earlier + 2, 0);
  for (const Mark wave : wave_of_) ++starts_[wave + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  order_.resize(end - begin);
  for (std::size_t match = begin; match < end; ++match) {
    order_[starts_[wave_of_[match - begin] + 1]++] = static_cast<std::uint32_t>(match);
  }
}

}  // namespace teamskill
