// Several models' scores on the same matches, with the uncertainty that says which gaps are real.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/scores.h"

namespace teamskill {

enum class Figure : std::uint8_t {
  accuracy,
  log_loss,
  brier,
  calibration_error,
  pair_error,
  close_accuracy,
};

struct FigureInfo {
  Figure figure;
  std::string_view key;
  std::string_view title;
  bool higher_is_better;
  bool is_share;  // Reads best as a percentage.
  double Scorecard::* field;
};

inline constexpr std::array<FigureInfo, 6> figure_infos{{
    {Figure::accuracy, "accuracy", "Accuracy", true, true, &Scorecard::accuracy},
    {Figure::log_loss, "log_loss", "Log loss", false, false, &Scorecard::log_loss},
    {Figure::brier, "brier", "Brier", false, false, &Scorecard::brier},
    {Figure::calibration_error, "calibration_error", "Calibration", false, false,
     &Scorecard::calibration_error},
    {Figure::pair_error, "pair_error", "Pair error", false, true, &Scorecard::pair_error},
    {Figure::close_accuracy, "close_accuracy", "Close games", true, true,
     &Scorecard::close_accuracy},
}};

constexpr const FigureInfo& info_of(Figure figure) {
  return figure_infos[static_cast<std::size_t>(figure)];
}

// A value and its 95% interval. Too few matches leave the interval undefined.
struct Estimate {
  double value = no_figure;
  double low = no_figure;
  double high = no_figure;

  bool excludes_zero() const { return low > 0 || high < 0; }
};

struct Estimates {
  std::array<Estimate, figure_infos.size()> all;

  Estimate& operator[](Figure figure) { return all[static_cast<std::size_t>(figure)]; }
  const Estimate& operator[](Figure figure) const { return all[static_cast<std::size_t>(figure)]; }
};

struct ModelScores {
  std::string model;  // Canonical NAME[:VARIANT].
  std::vector<MatchScore> scores;
};

// A run of consecutive scores.
struct Period {
  std::string name;
  TimeMs start = no_time;
  std::size_t first = 0;
  std::size_t count = 0;
};

struct ComparedModel {
  std::string model;
  Scorecard card;        // Its `close_accuracy` is over the matches that `close_by` picked.
  std::string close_by;  // The model whose closest matches were put to this one.
  std::uint64_t close_matches = 0;
  // The calibration error that chance alone would give to perfect forecasts.
  double calibration_noise = no_figure;
  Estimates figures;
  Estimates differences;  // This model less the first, on the same matches.
};

// Every model has scored the same matches, in the same order.
[[nodiscard]] std::vector<ComparedModel> compare_models(std::span<const ModelScores> models);
// A scorecard for each model over one period, with close games picked within it.
[[nodiscard]] std::vector<Scorecard> score_period(std::span<const ModelScores> models,
                                                  const Period& period);

// Who picks a model's close games. As in the TeamSkill paper, a plain system picks for its variants
// and its AllK-EV for it. Where that one is absent the first other model does, or the model itself.
[[nodiscard]] std::size_t close_game_judge(std::span<const ModelScores> models, std::size_t model);

}  // namespace teamskill
