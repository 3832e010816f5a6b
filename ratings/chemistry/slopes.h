// Derivatives with respect to the first few fitted weights. The arithmetic has one fixed width
// and order, so it gives the same bits on every processor.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ratings/chemistry/weights.h"

namespace teamskill::chemistry {

// Four floats in one register. The low alignment lets them lie anywhere in a row or a lesson.
using FloatLanes [[gnu::vector_size(16), gnu::aligned(4)]] = float;
using WordLanes [[gnu::vector_size(16), gnu::aligned(4)]] = std::uint32_t;
inline constexpr std::size_t lane_count = 4;

// Calls `visit` with each index below `Count`, unrolled, so that slopes stay in registers.
template <std::size_t Count, typename Visit>
[[gnu::always_inline]] inline void for_each_group(Visit visit) {
#pragma GCC unroll 8
  for (std::size_t group = 0; group < Count; ++group) visit(group);
}

template <std::size_t Count>
struct Slopes {
  static constexpr std::size_t group_count = (Count + lane_count - 1) / lane_count;

  struct Group {
    FloatLanes lanes;
  };

  float operator[](std::size_t index) const {
    return groups[index / lane_count].lanes[index % lane_count];
  }

  // Over the weights that both have.
  template <std::size_t OtherCount>
  void add(const Slopes<OtherCount>& other, double factor) {
    const auto narrow = static_cast<float>(factor);
    for_each_group<std::min(group_count, Slopes<OtherCount>::group_count)>(
        [&](std::size_t group) { groups[group].lanes += narrow * other.groups[group].lanes; });
  }

  // Writing one lane alone would stall the next read of its whole group.
  [[gnu::always_inline]] void add(weight::Index index, double slope) {
    FloatLanes one{};
    one[index % lane_count] = static_cast<float>(slope);
    groups[index / lane_count].lanes += one;
  }

  void add_squares(const Slopes& other) {
    for_each_group<group_count>([&](std::size_t group) {
      groups[group].lanes += other.groups[group].lanes * other.groups[group].lanes;
    });
  }

  void scale(double factor) {
    const auto narrow = static_cast<float>(factor);
    for_each_group<group_count>([&](std::size_t group) { groups[group].lanes *= narrow; });
  }

  float dot(const Slopes& other) const {
    FloatLanes sums{};
    for_each_group<group_count>(
        [&](std::size_t group) { sums += groups[group].lanes * other.groups[group].lanes; });
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  std::array<Group, group_count> groups{};
};

using VarianceSlopes = Slopes<variance_weight_count>;
using SkillSlopes = Slopes<skill_weight_count>;
using AllSlopes = Slopes<weight_count>;

// The upper half of each float, which is precision enough to steer by. A word holds slope i below
// slope i + 8, so that unpacking is a shift and a mask.
class PackedSkillSlopes {
 public:
  SkillSlopes unpack() const {
    SkillSlopes slopes;
    for_each_group<half>([&](std::size_t group) {
      const WordLanes words = groups_[group].words;
      slopes.groups[group].lanes = reinterpret_cast<FloatLanes>(words << 16U);
      slopes.groups[group + half].lanes = reinterpret_cast<FloatLanes>(words & upper_half);
    });
    return slopes;
  }

  void pack(const SkillSlopes& slopes) {
    const auto rounded = [&](std::size_t group) {
      return (reinterpret_cast<WordLanes>(slopes.groups[group].lanes) + 0x8000U) & upper_half;
    };
    for_each_group<half>([&](std::size_t group) {
      groups_[group].words = (rounded(group) >> 16U) | rounded(group + half);
    });
  }

 private:
  static constexpr std::size_t half = SkillSlopes::group_count / 2;
  static constexpr std::uint32_t upper_half = 0xFFFF'0000;

  struct Group {
    WordLanes words;
  };

  std::array<Group, half> groups_{};
};

}  // namespace teamskill::chemistry
