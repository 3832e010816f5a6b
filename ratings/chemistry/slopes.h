// Derivatives with respect to the first few fitted weights. Every operation keeps a fixed order, so
// the compiler may vectorise it at any width without changing a bit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "ratings/chemistry/weights.h"

namespace teamskill::chemistry {

inline constexpr std::size_t slope_group = 4;

template <std::size_t Count>
struct Slopes {
  static_assert(Count % slope_group == 0);

  // Over the weights that both have.
  template <std::size_t OtherCount>
  void add(const Slopes<OtherCount>& other, double factor) {
    const auto narrow = static_cast<float>(factor);
    const auto source = other.by;  // A copy cannot overlap `by`, so the loop needs no check.
    for (std::size_t index = 0; index < std::min(Count, OtherCount); ++index) {
      by[index] += narrow * source[index];
    }
  }

  void add(weight::Index index, double slope) { by[index] += static_cast<float>(slope); }

  void scale(double factor) {
    for (float& slope : by) slope *= static_cast<float>(factor);
  }

  float dot(const Slopes& other) const {
    std::array<float, slope_group> sums{};
    for (std::size_t first = 0; first < Count; first += slope_group) {
      for (std::size_t lane = 0; lane < slope_group; ++lane) {
        sums[lane] += by[first + lane] * other.by[first + lane];
      }
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  std::array<float, Count> by{};
};

using VarianceSlopes = Slopes<variance_weight_count>;
using SkillSlopes = Slopes<skill_weight_count>;
using AllSlopes = Slopes<(weight_count + slope_group - 1) / slope_group * slope_group>;

// The upper half of each float, which is precision enough to steer by. A word holds slope i below
// slope i + 8, so that unpacking is a shift and a mask.
class PackedSkillSlopes {
 public:
  SkillSlopes unpack() const {
    SkillSlopes slopes;
    for (std::size_t index = 0; index < half; ++index) {
      slopes.by[index] = std::bit_cast<float>(words_[index] << 16U);
      slopes.by[index + half] = std::bit_cast<float>(words_[index] & upper_half);
    }
    return slopes;
  }

  void pack(const SkillSlopes& slopes) {
    for (std::size_t index = 0; index < half; ++index) {
      words_[index] = (rounded(slopes.by[index]) >> 16U) | rounded(slopes.by[index + half]);
    }
  }

 private:
  static constexpr std::size_t half = skill_weight_count / 2;
  static constexpr std::uint32_t upper_half = 0xFFFF'0000;

  static std::uint32_t rounded(float slope) {
    return (std::bit_cast<std::uint32_t>(slope) + 0x8000U) & upper_half;
  }

  std::array<std::uint32_t, half> words_{};
};

}  // namespace teamskill::chemistry
