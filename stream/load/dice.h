#pragma once

#include <cstdint>

namespace teamskill {

// Random numbers that are the same on every platform, which the standard distributions are not.
// The source is SplitMix64: seeding it costs nothing, so a trait can be redrawn instead of stored.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}
  // An independent sequence for each key.
  Dice fork(std::uint64_t key) const { return Dice(mix(mix(state_) + key)); }

  std::uint64_t bits() { return mix(state_ += 0x9E37'79B9'7F4A'7C15); }
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(bits()) * bound >> 64);
  }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  // The sum of twelve uniforms: close to normal, with no call to a platform's logarithm.
  double normal() {
    std::uint64_t sum = 0;
    for (int draw = 0; draw < 3; ++draw) {
      const std::uint64_t four = bits();
      for (int shift = 0; shift < 64; shift += 16) sum += (four >> shift) & 0xFFFF;
    }
    return (static_cast<double>(sum) - 6 * 0xFFFF) * 0x1p-16;
  }

 private:
  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58'476D'1CE4'E5B9;
    value = (value ^ (value >> 27)) * 0x94D0'49BB'1331'11EB;
    return value ^ (value >> 31);
  }

  std::uint64_t state_;
};

}  // namespace teamskill
