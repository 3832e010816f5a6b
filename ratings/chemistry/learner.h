// Turns the matches' lessons into the knowledge that the next epoch is rated with.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ratings/chemistry/knowledge.h"
#include "ratings/chemistry/weight_fit.h"
#include "ratings/result.h"

namespace teamskill::chemistry {

class Learner {
 public:
  explicit Learner(const Config& config);

  const Config& config() const { return config_; }
  const Knowledge& knowledge() const { return state_.knowledge; }

  void add(const Lesson& lesson);
  void end_epoch();

  std::string save() const;
  // Changes nothing when it fails.
  Status restore(std::string_view bytes);

 private:
  // One number with a prior at zero, fitted like the weights but apart from them.
  struct Effect {
    void add(double slope);
    // `sharers` is how many effects answer to the same errors, and would overshoot together.
    void refit(double spread, double sharers, double keep);

    double value = 0;
    double gradient = 0;
    double information = 0;
  };

  struct MarginSums {
    void add(const MarginLesson& lesson);
    MarginScale refit();

    double count = 0;
    double sum = 0;
    double squares = 0;
    double expected_lead = 0;
  };

  struct DrawSums {
    void add(const Lesson& lesson);
    double refit(double prior_odds, double keep);

    double draws = 0;
    double exposure = 0;
  };

  struct ModeSums {
    DrawSums draws;
    double raw_margins = 0;
    double log_raw_margins = 0;
    MarginSums score;
    MarginSums statistics;
    Effect sharpness;
    std::array<Effect, mode_sides_max + 1> sides;
  };

  struct StatisticSums {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  // Plain bytes with no padding, because it is stored as it is.
  struct State {
    Knowledge knowledge;
    WeightFit fit;
    std::uint64_t matches = 0;
    std::uint64_t epoch_start = 0;
    std::uint64_t next_sample = 0;
    std::uint32_t last_mode = 0;
    std::uint32_t last_side = 0;
    double players = 0;
    double total_skill = 0;
    DrawSums draws;
    std::array<StatisticSums, statistics_max> statistics;
    std::array<Effect, label_numbers_max + 1> sides;
    std::array<ModeSums, label_numbers_max + 1> modes;
  };

  void publish_weights();
  void refit_modes(double keep);
  void refit_statistics(double keep);

  Config config_;
  State state_;
};

}  // namespace teamskill::chemistry
