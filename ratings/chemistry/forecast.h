// From a field to the chances of each result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ratings/chemistry/field.h"
#include "ratings/math/functions.h"

namespace teamskill::chemistry {

// Log odds for a lead of one deviation: the logistic curve that is as steep as the normal one. Its
// heavier tails keep an upset from being taken for a revolution.
inline constexpr double log_odds_per_deviation = 1.6;

// Davidson's model of a contest with draws, in which a win has the given log odds against a loss.
struct Chances {
  Chances(double log_odds, double draw_odds) {
    constexpr double log_odds_max = 30;
    const double root = math::exp(0.5 * std::clamp(log_odds, -log_odds_max, log_odds_max));
    loss = 1 / (root * (root + draw_odds) + 1);
    per_draw_odds = root * loss;
    win = root * per_draw_odds;
    draw = draw_odds * per_draw_odds;
  }

  double expected_score() const { return win + 0.5 * draw; }
  // The score less the expected one, written so that a draw between equals gives exactly 0.
  double surprise(double score) const {
    return score * loss - (1 - score) * win + (score - 0.5) * draw;
  }
  double score_variance() const { return win * loss + 0.25 * draw * (win + loss); }

  double win;
  double draw;
  double loss;
  double per_draw_odds;
};

// Writes the forecasts of the match at `index` in the field's block.
void write_forecasts(const Field& field, std::uint32_t index);

}  // namespace teamskill::chemistry
