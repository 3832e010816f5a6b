#include "app/tune/search.h"

#include <fmt/format.h>
#include <nlopt.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <string>

#include "ratings/math/functions.h"

namespace teamskill {
namespace {

// Wide enough to step over the ripples that rounding and the pair error put in the loss.
constexpr double difference_step = 0.02;
// The optimiser's first step assumes unit curvature, and a mean log loss is far flatter.
constexpr double loss_scale = 20;
// A prior around the start, which keeps a short history from fitting its own noise.
constexpr double prior_deviation = 0.3;
constexpr double loss_tolerance = 2e-6;

// A parameter's range as the interval from 0 to 1. A range of several octaves is logarithmic.
class Axis {
 public:
  explicit Axis(const Parameter& parameter)
      : parameter_(parameter),
        logarithmic_(parameter.search_min > 0 && parameter.search_max >= 8 * parameter.search_min),
        origin_(scaled(parameter.search_min)),
        length_(scaled(parameter.search_max) - origin_) {}

  double start() const { return (scaled(inside(std::stod(parameter_.value))) - origin_) / length_; }

  void set(double position, ModelSpec& spec) const {
    const double value = origin_ + position * length_;
    // Rounded for the reader's sake before it is tried, so that the file holds what was measured.
    const double rounded =
        std::stod(fmt::format("{:.4g}", logarithmic_ ? math::exp(value) : value));
    spec.settings[parameter_.key] = fmt::to_string(inside(rounded));
  }

 private:
  double scaled(double value) const { return logarithmic_ ? math::log(value) : value; }
  double inside(double value) const {
    return std::clamp(value, parameter_.search_min, parameter_.search_max);
  }

  const Parameter& parameter_;
  bool logarithmic_;
  double origin_;
  double length_;
};

class Objective {
 public:
  Objective(const Search& search, Workers& workers)
      : search_(search),
        workers_(workers),
        axes_(search.parameters.begin(), search.parameters.end()),
        start_(axes_.size()),
        best_(search.start) {
    std::ranges::transform(axes_, start_.begin(), &Axis::start);
  }

  const std::vector<double>& start() const { return start_; }
  const ModelSpec& best() const { return best_; }

  // The gradient is by central differences, which are what keeps the cores busy.
  double evaluate(std::span<const double> position, std::span<double> gradient) {
    std::vector points(1 + 2 * gradient.size(), std::vector(position.begin(), position.end()));
    for (std::size_t axis = 0; axis < gradient.size(); ++axis) {
      points[1 + 2 * axis][axis] = std::max(position[axis] - difference_step, 0.0);
      points[2 + 2 * axis][axis] = std::min(position[axis] + difference_step, 1.0);
    }
    std::vector<double> values(points.size());
    workers_.for_each(points.size(), [&](std::size_t at) { values[at] = value_at(points[at]); });

    for (std::size_t axis = 0; axis < gradient.size(); ++axis) {
      const std::size_t below = 1 + 2 * axis;
      gradient[axis] =
          (values[below + 1] - values[below]) / (points[below + 1][axis] - points[below][axis]);
    }
    if (values[0] < best_value_) {
      best_value_ = values[0];
      best_ = spec_at(position);
    }
    search_.progress(static_cast<double>(++steps_) / static_cast<double>(search_.steps));
    return values[0];
  }

 private:
  ModelSpec spec_at(std::span<const double> position) const {
    ModelSpec spec = search_.start;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) axes_[axis].set(position[axis], spec);
    return spec;
  }

  double value_at(std::span<const double> position) const {
    double penalty = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const double deviations = (position[axis] - start_[axis]) / prior_deviation;
      penalty += 0.5 * deviations * deviations / static_cast<double>(search_.matches);
    }
    return loss_scale * (search_.loss(spec_at(position)) + penalty);
  }

  const Search& search_;
  Workers& workers_;
  std::vector<Axis> axes_;
  std::vector<double> start_;
  ModelSpec best_;
  double best_value_ = std::numeric_limits<double>::infinity();
  std::size_t steps_ = 0;
};

double evaluate(unsigned size, const double* position, double* gradient, void* objective) {
  return static_cast<Objective*>(objective)->evaluate({position, size},
                                                      {gradient, gradient != nullptr ? size : 0});
}

}  // namespace

ModelSpec find_best(const Search& search, Workers& workers) {
  Objective objective(search, workers);
  std::vector<double> position = objective.start();
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(
      nlopt_create(NLOPT_LD_SLSQP, static_cast<unsigned>(position.size())), nlopt_destroy);
  TEAMSKILL_CHECK(optimiser != nullptr);
  nlopt_set_min_objective(optimiser.get(), evaluate, &objective);
  nlopt_set_lower_bounds1(optimiser.get(), 0);
  nlopt_set_upper_bounds1(optimiser.get(), 1);
  nlopt_set_maxeval(optimiser.get(), static_cast<int>(search.steps));
  nlopt_set_ftol_abs(optimiser.get(), loss_scale * loss_tolerance);
  // Near the bottom a line search may fail on the ripples. The best point so far is good anyway.
  double least = 0;
  const nlopt_result result = nlopt_optimize(optimiser.get(), position.data(), &least);
  TEAMSKILL_CHECK(result != NLOPT_INVALID_ARGS && result != NLOPT_OUT_OF_MEMORY);
  return objective.best();
}

}  // namespace teamskill
