// What the model knows about the pool's game. It is frozen within an epoch; see learner.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ratings/chemistry/slopes.h"
#include "ratings/chemistry/weights.h"
#include "ratings/model.h"

namespace teamskill::chemistry {

// Statistics are read under the first this many names that a pool sees.
inline constexpr std::size_t statistics_max = 32;
// The first this many sides have an advantage for each mode, on top of their overall one.
inline constexpr std::size_t mode_sides_max = 4;

// How far winners usually finish ahead, by score or by statistics.
struct MarginScale {
  double mean = 0;
  double per_deviation = 0;
  double expected_lead = 0;  // The mean of the lead that the ratings expected of those winners.
  double trust = 0;          // From 0, while there is nothing to compare a margin with, to 1.
};

struct ModeKnowledge {
  double draw_odds = 0;       // A draw against one team's win, in an even match.
  double sharpness = 1;       // The factor on a forecast's log odds.
  double typical_margin = 0;  // In the game's own score units; 0 until one is seen.
  MarginScale score;
  MarginScale statistics;
  std::array<double, mode_sides_max + 1> side_advantages{};
};

struct Knowledge {
  Weights weights{};    // As they are used; 0 where a term is off.
  SkillSlopes fitted;   // The same, as they are fitted.
  double anchor = 0;    // The skill that is published as a newcomer's `mu`.
  double pool_age = 0;  // In e-folds of matches.
  std::array<double, statistics_max> statistic_weights{};
  std::array<double, label_numbers_max + 1> side_advantages{};
  std::array<ModeKnowledge, label_numbers_max + 1> modes{};
};

// Sums over a match's decided pairings that have such a margin, each counted by its share.
struct MarginLesson {
  float count = 0;
  float sum = 0;
  float squares = 0;
  float expected_lead = 0;
};

// What one match adds to the learner's sums. Gradients are of the forecast's log likelihood.
struct Lesson {
  AllSlopes gradient;
  MarginLesson score;
  MarginLesson statistics;
  float raw_margins = 0;
  float log_raw_margins = 0;
  float draws = 0;
  float draw_exposure = 0;  // The draws expected for each unit of `draw_odds`.
  float skill_gained = 0;
  std::array<float, 2> side_gradients{};  // Of the first two teams, as are `sides`.
  std::uint16_t entrants = 0;             // Players in their first match.
  std::array<LabelNumber, 2> sides{};
  LabelNumber mode = 0;
  std::uint8_t statistic_count = 0;
  std::array<std::uint8_t, 6> unused{};
  // The winner's lead in each statistic, in units of `statistic_lead_unit` deviations.
  std::array<std::int8_t, statistics_max> statistic_leads{};
};

inline constexpr double statistic_lead_unit = 1.0 / 32;

static_assert(sizeof(Lesson) % 8 == 0);

}  // namespace teamskill::chemistry
