// The logistic rating scales, as performance noise.
#pragma once

#include <numbers>

namespace teamskill {

// The rating points that multiply the odds by e.
inline constexpr double elo_scale = 400 / std::numbers::ln10;
inline constexpr double glicko2_scale = 173.7178;  // Glickman's rounding is part of the system.

// Each of two teams has half the variance of the logistic distribution.
constexpr double logistic_noise(double scale) {
  return std::numbers::pi * std::numbers::pi * scale * scale / 6;
}

}  // namespace teamskill
