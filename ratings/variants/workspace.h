// The arrays between a block and the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ratings/check.h"
#include "ratings/math/contest.h"
#include "ratings/math/odds.h"

namespace teamskill {

// One for each thread. The arrays only grow, so a warm thread allocates nothing.
class Workspace {
 public:
  // The calling thread's, with no contests in it.
  static Workspace& cleared();

  // Adds a contest, and returns its teams to be filled in before the next is added.
  math::Performance* add_contest(std::uint32_t size) { return add_contests(1, size); }

  // The same for several contests of one size.
  math::Performance* add_contests(std::size_t count, std::uint32_t size) {
    TEAMSKILL_CHECK(size >= 2);
    const std::size_t first = team_count_;
    team_count_ += count * size;
    if (team_count_ > capacity_) grow();
    for (; count > 0; --count) sizes_[contest_count_++] = size;
    return teams_.data() + first;
  }

  math::Contests contests() const {
    return {{teams_.data(), team_count_}, {sizes_.data(), contest_count_}};
  }
  std::span<math::Correction> corrections() { return {corrections_.data(), team_count_}; }
  std::span<math::Odds> odds() { return {odds_.data(), contest_count_}; }
  std::span<double> wins() { return {wins_.data(), team_count_}; }

 private:
  void grow();

  std::size_t team_count_ = 0;
  std::size_t contest_count_ = 0;
  std::size_t capacity_ = 0;
  std::vector<math::Performance> teams_;
  std::vector<std::uint32_t> sizes_;
  std::vector<math::Correction> corrections_;
  std::vector<math::Odds> odds_;
  std::vector<double> wins_;
};

}  // namespace teamskill
