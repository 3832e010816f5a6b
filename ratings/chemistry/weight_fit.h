// Fits the weights online, by a natural-gradient step on the forecasts' log likelihood at the end
// of each epoch. It is Ljung's recursive prediction-error method, with a Gaussian prior.
#pragma once

#include <array>

#include "ratings/chemistry/slopes.h"
#include "ratings/chemistry/weights.h"

namespace teamskill::chemistry {

// Plain bytes with no padding, because it is stored as it is.
class WeightFit {
 public:
  // Moves each weight that is not being fitted, or all of them, to where `config` starts it.
  enum class Reset : std::uint8_t { fixed_weights, all };
  void reset(const Config& config, Reset which);

  void add(const AllSlopes& gradient) {
    gradient_.add(gradient, 1);
    squares_.add_squares(gradient);
  }

  // How the gradients vary together costs far more to add up, and a sample tells enough: this one
  // stands for `matches` of them.
  void add_products(const AllSlopes& gradient, double matches);

  // Takes the step, then keeps the share `keep` of all evidence so far.
  void refit(const Config& config, double keep);

  const Weights& fitted() const { return fitted_; }

 private:
  using Matrix = std::array<Weights, weight_count>;

  Matrix fisher_information() const;

  Weights fitted_{};
  Weights information_{};
  Matrix products_{};
  // The unfinished epoch's.
  AllSlopes gradient_;
  AllSlopes squares_;
  std::array<AllSlopes, weight_count> new_products_;
};

}  // namespace teamskill::chemistry
