// How good forecasts were, once the results are known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "ratings/match.h"
#include "ratings/rated.h"

namespace teamskill {

// A figure that no match defines.
inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

// What one match says of one model.
struct MatchScore {
  // The chance given to the winner of a decided two-team match; negative for any other match.
  double winner_chance = -1;
  std::uint32_t pairs = 0;         // Pairs of teams that did not tie.
  std::uint32_t wrong_halves = 0;  // 2 for each put in the wrong order, 1 for each called level.

  bool has_winner() const { return winner_chance >= 0; }
  // These need a winner.
  double favourite_chance() const {
    return winner_chance < 0.5 ? 1 - winner_chance : winner_chance;
  }
  double correct() const { return 1 - 0.5 * wrong_halves; }
  double brier() const { return (1 - winner_chance) * (1 - winner_chance); }
  double log_loss() const;
};

// Appends a score for each match of the list. A match of n teams takes n log n.
void score_matches(const MatchList& list, const Forecasts& forecasts, std::vector<MatchScore>& out);

// Running sums: enough for every figure that needs no sorting, in constant memory.
struct ScoreSums {
  std::uint64_t matches = 0;  // With any decided pair.
  std::uint64_t two_team_matches = 0;
  std::uint64_t pairs = 0;
  std::uint64_t wrong_halves = 0;
  double favourite_wins = 0;  // An even forecast counts as half.
  double favourite_expected_wins = 0;
  double log_loss_sum = 0;
  double brier_sum = 0;

  void add(const MatchScore& score);
  void add(std::span<const MatchScore> scores);
  double accuracy() const;
  double log_loss() const;
  double brier() const;
  double pair_error() const;
};

struct ReliabilityBin {
  std::uint64_t matches = 0;
  double predicted = 0;  // The favourite's mean chance.
  double observed = 0;   // The share that the favourite won.
};

inline constexpr std::size_t reliability_bins = 10;
inline constexpr double close_share = 0.2;

struct Scorecard {
  std::uint64_t matches = 0;  // With any decided pair, so draws are left out.
  std::uint64_t two_team_matches = 0;
  double accuracy = no_figure;
  double log_loss = no_figure;
  double brier = no_figure;
  double calibration_error = no_figure;
  double close_accuracy = no_figure;  // Over the matches that this model thought closest.
  double pair_error = no_figure;
  std::vector<ReliabilityBin> reliability;  // Of equal count, from the closest matches up.
};

[[nodiscard]] Scorecard make_scorecard(std::span<const MatchScore> scores);
// The same, given `closest_first(scores)`.
[[nodiscard]] Scorecard make_scorecard(std::span<const MatchScore> scores,
                                       std::span<const std::uint32_t> order);

// The indexes of the matches with a winner, from the closest forecast to the surest.
[[nodiscard]] std::vector<std::uint32_t> closest_first(std::span<const MatchScore> scores);
// The leading `close_share` of such an order.
[[nodiscard]] std::span<const std::uint32_t> close_matches(std::span<const std::uint32_t> order);

}  // namespace teamskill
