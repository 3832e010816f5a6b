// The numbers that all of a pool's matches share, and the settings they start from. Inside the
// model, skill is counted from a newcomer's `mu` in units of a newcomer's `sigma`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ratings/settings.h"

namespace teamskill::chemistry {

// Rows and checkpoints are indexed by these, so their order is part of the stored format.
namespace weight {
enum Index : std::uint8_t {
  // These shape a player's variance, and each row holds how it depends on them.
  noise,
  match_drift,
  break_drift,
  day_drift,
  // These and the four above shape a player's skill, and each row holds how.
  form,
  rebound,
  activity,
  experience,
  late_start,
  time_away,
  teammate_pull,
  opponent_pull,
  margin,
  team_statistics,
  own_statistics,
  statistics_scale,
  // These are fitted by their direct effect on a forecast.
  mode_spread,
  mode_practice,
  pair_spread,
  lineup_spread,
  familiarity,
  party,
  head_count,
  averaging,
  quit_cost,
  quit_habit,
  confidence,
};
}  // namespace weight

inline constexpr std::size_t variance_weight_count = weight::form;
inline constexpr std::size_t skill_weight_count = weight::mode_spread;
inline constexpr std::size_t weight_count = weight::confidence + 1;

using Weights = std::array<double, weight_count>;

// What can be switched off, to measure what it adds.
enum class Term : std::uint8_t {
  drift,
  form,
  experience,
  company,
  margin,
  statistics,
  modes,
  synergy,
  familiarity,
  parties,
  uneven_teams,
  quitting,
  sides,
  always,
};

// How a weight is set, fitted and used.
enum class Unit : std::uint8_t {
  deviation,  // Set in points, fitted as a logarithm and used as a variance.
  points,
  plain,
};

struct WeightRule {
  std::string_view key;
  Term term;
  Unit unit;
  double start;
  Range range;    // The fit stays inside it, and so does `tune`.
  double spread;  // How far from `start` a pool's best value may well be, in fitted units.
  std::string_view help;
};

extern const std::array<WeightRule, weight_count> weight_rules;

// Settings in points are on the default scale, whatever `sigma` the ratings are published on.
inline constexpr double default_sigma = 25.0 / 3;

struct Config {
  Config();

  // The table points into this object.
  std::vector<Setting> settings();

  bool has(Term term) const {
    return term == Term::always || terms[static_cast<std::size_t>(term)];
  }
  // False for a weight whose term is off and for a deviation set to zero.
  bool uses(std::size_t index) const;

  double mu = 25;
  double sigma = default_sigma;
  double draw_probability = 0.05;
  double self_tuning = 1;
  Weights starts{};  // In the units they are set in.
  std::array<bool, static_cast<std::size_t>(Term::always)> terms{};
};

[[nodiscard]] double fitted_from_setting(Unit unit, double setting) noexcept;
[[nodiscard]] double used_from_fitted(Unit unit, double fitted) noexcept;

}  // namespace teamskill::chemistry
