#include "ratings/chemistry/weight_fit.h"

#include <algorithm>
#include <cmath>

namespace teamskill::chemistry {
namespace {

// The longest step in one epoch, in prior deviations: the slopes only hold near the present values.
constexpr double step_max = 0.3;
// Shrinking the sampled correlations a little keeps the matrix positive under rounding.
constexpr double correlation_trust = 0.999;

bool is_fitted(const Config& config, std::size_t index) {
  constexpr double least_freedom = 1e-6;
  return config.self_tuning > least_freedom && config.uses(index);
}

double start_of(const Config& config, std::size_t index) {
  return fitted_from_setting(weight_rules[index].unit, config.starts[index]);
}

// Cholesky's method, in place, on the lower triangle of a positive definite matrix.
Weights solve(std::array<Weights, weight_count>& matrix, Weights vector) {
  for (std::size_t row = 0; row < weight_count; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = matrix[row][column];
      for (std::size_t k = 0; k < column; ++k) rest -= matrix[row][k] * matrix[column][k];
      matrix[row][column] = column == row ? std::sqrt(rest) : rest / matrix[column][column];
    }
    for (std::size_t k = 0; k < row; ++k) vector[row] -= matrix[row][k] * vector[k];
    vector[row] /= matrix[row][row];
  }
  for (std::size_t row = weight_count; row-- > 0;) {
    for (std::size_t k = row + 1; k < weight_count; ++k) vector[row] -= matrix[k][row] * vector[k];
    vector[row] /= matrix[row][row];
  }
  return vector;
}

}  // namespace

void WeightFit::reset(const Config& config, Reset which) {
  for (std::size_t index = 0; index < weight_count; ++index) {
    if (which == Reset::all || !is_fitted(config, index)) fitted_[index] = start_of(config, index);
  }
}

void WeightFit::add_products(const AllSlopes& gradient, double matches) {
  for (std::size_t row = 0; row < weight_count; ++row) {
    if (gradient[row] != 0) new_products_[row].add(gradient, gradient[row] * matches);
  }
}

// The sample's correlations, scaled to every match's squares, so that a rare term is not missed.
WeightFit::Matrix WeightFit::fisher_information() const {
  constexpr double unseen = 1e-20;
  Weights scales{};
  Matrix fisher{};
  for (std::size_t row = 0; row < weight_count; ++row) {
    if (products_[row][row] > unseen) {
      scales[row] = std::sqrt(correlation_trust * information_[row] / products_[row][row]);
    }
    for (std::size_t column = 0; column < row; ++column) {
      fisher[row][column] = products_[row][column] * scales[row] * scales[column];
    }
    fisher[row][row] = information_[row];
  }
  return fisher;
}

void WeightFit::refit(const Config& config, double keep) {
  for (std::size_t row = 0; row < weight_count; ++row) {
    information_[row] = keep * information_[row] + squares_[row];
    for (std::size_t column = 0; column <= row; ++column) {
      products_[row][column] = keep * products_[row][column] + new_products_[row][column];
    }
  }

  Matrix curvature = fisher_information();
  Weights slope{};
  std::array<Range, weight_count> reach{};
  for (std::size_t index = 0; index < weight_count; ++index) {
    const WeightRule& rule = weight_rules[index];
    const double now = fitted_[index];
    reach[index] = {now, now};
    bool free = is_fitted(config, index);
    if (free) {
      const double start = start_of(config, index);
      const double least = std::min(start, fitted_from_setting(rule.unit, rule.range.min));
      const double most = fitted_from_setting(rule.unit, rule.range.max);
      const double spread = rule.spread * config.self_tuning;
      const double prior = 1 / (spread * spread);
      // The prior takes the place of the evidence that is forgotten.
      slope[index] = gradient_[index] - (1 - keep) * prior * (now - start);
      curvature[index][index] += prior;
      reach[index] = {std::clamp(now - step_max * spread, least, most),
                      std::clamp(now + step_max * spread, least, most)};
      free = slope[index] < 0 ? now > least : now < most;
    }
    // The others must not count on a weight that cannot move.
    constexpr double immovable = 1e30;
    if (!free) curvature[index][index] = immovable;
  }

  const Weights step = solve(curvature, slope);
  for (std::size_t index = 0; index < weight_count; ++index) {
    fitted_[index] = std::clamp(fitted_[index] + step[index], reach[index].min, reach[index].max);
  }
  gradient_ = {};
  squares_ = {};
  new_products_.fill({});
}

}  // namespace teamskill::chemistry
