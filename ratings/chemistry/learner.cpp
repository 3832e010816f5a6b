#include "ratings/chemistry/learner.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "ratings/math/functions.h"

namespace teamskill::chemistry {
namespace {

// A pool is young for about this many matches.
constexpr double youth_matches = 200;
// Evidence fades as the root of the pool's age, because early lessons were drawn with poor weights,
// and at a steady rate from this age on, because games change.
constexpr double memory_matches = 500'000;
constexpr double margin_memory = 2'000;

// Every lesson's products are added at first, and then one lesson's in so many.
constexpr std::uint64_t matches_per_stride = 4'096;
constexpr std::uint64_t stride_max = 32;

constexpr double side_spread = 0.3;
constexpr double mode_side_spread = 0.15;
constexpr double mode_sharpness_spread = 0.13;

constexpr std::string_view format_tag = "chemistry 1\n";

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

double starting_draw_odds(const Config& config) {
  return 2 * config.draw_probability / (1 - config.draw_probability);
}

}  // namespace

void Learner::Effect::add(double slope) {
  gradient += slope;
  information += slope * slope;
}

void Learner::Effect::refit(double spread, double sharers, double keep) {
  const double prior = 1 / (spread * spread);
  value += (gradient - (1 - keep) * prior * value) / (prior + sharers * information);
  gradient = 0;
  information *= keep;
}

void Learner::MarginSums::add(const MarginLesson& lesson) {
  count += lesson.count;
  sum += lesson.sum;
  squares += lesson.squares;
  expected_lead += lesson.expected_lead;
}

MarginScale Learner::MarginSums::refit() {
  constexpr double count_min = 4;
  constexpr double half_trust_count = 8;
  constexpr double variance_min = 1e-5;  // Below it, every win has the same score.
  if (count < count_min) return {};
  const double keep = std::min(1.0, margin_memory / count);
  for (double* total : {&count, &sum, &squares, &expected_lead}) *total *= keep;
  const double mean = sum / count;
  const double variance = squares / count - mean * mean;
  if (variance < variance_min) return {};
  return {.mean = mean,
          .per_deviation = 1 / std::sqrt(variance),
          .expected_lead = expected_lead / count,
          .trust = count / (count + half_trust_count)};
}

void Learner::DrawSums::add(const Lesson& lesson) {
  draws += lesson.draws;
  exposure += lesson.draw_exposure;
}

double Learner::DrawSums::refit(double prior_odds, double keep) {
  constexpr double prior_exposure = 4;
  constexpr double odds_max = 200;
  const double odds = (draws + prior_exposure * prior_odds) / (exposure + prior_exposure);
  draws *= keep;
  exposure *= keep;
  return std::min(odds, odds_max);
}

Learner::Learner(const Config& config) : config_(config) {
  state_.fit.reset(config_, WeightFit::Reset::all);
  for (ModeKnowledge& mode : state_.knowledge.modes) mode.draw_odds = starting_draw_odds(config_);
  publish_weights();
  for (ModeKnowledge& mode : state_.knowledge.modes) {
    mode.sharpness = math::exp(state_.knowledge.weights[weight::confidence]);
  }
}

void Learner::add(const Lesson& lesson) {
  state_.fit.add(lesson.gradient);
  if (state_.matches++ == state_.next_sample) {
    const std::uint64_t stride = std::min(1 + state_.matches / matches_per_stride, stride_max);
    state_.fit.add_products(lesson.gradient, static_cast<double>(stride));
    state_.next_sample += stride;
  }
  state_.players += lesson.entrants;
  state_.total_skill += lesson.skill_gained;
  state_.draws.add(lesson);

  state_.last_mode = std::max<std::uint32_t>(state_.last_mode, lesson.mode);
  ModeSums& mode = state_.modes[lesson.mode];
  mode.draws.add(lesson);
  mode.sharpness.add(lesson.gradient[weight::confidence]);
  mode.raw_margins += lesson.raw_margins;
  mode.log_raw_margins += lesson.log_raw_margins;
  mode.score.add(lesson.score);
  mode.statistics.add(lesson.statistics);

  for (std::size_t team = 0; team < 2 && lesson.sides[0] != lesson.sides[1]; ++team) {
    const LabelNumber side = lesson.sides[team];
    state_.last_side = std::max<std::uint32_t>(state_.last_side, side);
    state_.sides[side].add(lesson.side_gradients[team]);
    if (side <= mode_sides_max) mode.sides[side].add(lesson.side_gradients[team]);
  }
  for (std::size_t name = 0; name < lesson.statistic_count; ++name) {
    const double lead = lesson.statistic_leads[name] * statistic_lead_unit;
    StatisticSums& sums = state_.statistics[name];
    sums.count += lead != 0 ? 1 : 0;
    sums.sum += lead;
    sums.squares += lead * lead;
  }
}

void Learner::end_epoch() {
  const auto matches = static_cast<double>(state_.matches);
  const auto length = static_cast<double>(state_.matches - state_.epoch_start);
  const double memory = std::min(2 * (matches + youth_matches), memory_matches);
  const double keep = memory / (memory + length);
  state_.epoch_start = state_.matches;

  state_.fit.refit(config_, keep);
  publish_weights();
  Knowledge& knowledge = state_.knowledge;
  knowledge.anchor = state_.total_skill / std::max(state_.players, 1.0);
  knowledge.pool_age = math::log(1 + matches / youth_matches);
  for (std::size_t side = 1; side <= state_.last_side; ++side) {
    state_.sides[side].refit(side_spread, 2, keep);
    knowledge.side_advantages[side] = state_.sides[side].value;
  }
  refit_modes(keep);
  refit_statistics(keep);
}

void Learner::publish_weights() {
  const Weights& fitted = state_.fit.fitted();
  for (std::size_t index = 0; index < weight_count; ++index) {
    state_.knowledge.weights[index] =
        config_.uses(index) ? used_from_fitted(weight_rules[index].unit, fitted[index]) : 0;
  }
  // However steady skills have been, a player who does change must be followed.
  constexpr double least_drift_by_noise = 1e-4;
  Weights& weights = state_.knowledge.weights;
  if (config_.uses(weight::match_drift) && config_.self_tuning > 0) {
    weights[weight::match_drift] =
        std::max(weights[weight::match_drift], least_drift_by_noise * weights[weight::noise]);
  }
  state_.knowledge.fitted = {};
  for (std::size_t index = 0; index < skill_weight_count; ++index) {
    state_.knowledge.fitted.add(static_cast<weight::Index>(index), fitted[index]);
  }
}

void Learner::refit_modes(double keep) {
  Knowledge& knowledge = state_.knowledge;
  const double draw_odds = state_.draws.refit(starting_draw_odds(config_), keep);
  const double sharpness = math::exp(knowledge.weights[weight::confidence]);
  const bool modes_differ = state_.last_mode > 1 && config_.has(Term::modes);
  for (std::size_t number = 0; number < knowledge.modes.size(); ++number) {
    ModeKnowledge& mode = knowledge.modes[number];
    mode.draw_odds = draw_odds;
    mode.sharpness = sharpness;
    if (number > state_.last_mode) continue;

    ModeSums& sums = state_.modes[number];
    mode.draw_odds = sums.draws.refit(draw_odds, keep);
    mode.score = sums.score.refit();
    mode.statistics = sums.statistics.refit();
    if (sums.raw_margins > 0) {
      const double mean_log = sums.log_raw_margins / sums.raw_margins;
      mode.typical_margin = math::exp(mean_log);
      sums.raw_margins = std::min(sums.raw_margins, margin_memory);
      sums.log_raw_margins = mean_log * sums.raw_margins;
    }
    if (!modes_differ) {
      sums.sharpness = {};
      sums.sides.fill({});
    }
    sums.sharpness.refit(mode_sharpness_spread, 1, keep);
    mode.sharpness *= math::exp(sums.sharpness.value);
    for (std::size_t side = 1; side <= mode_sides_max; ++side) {
      sums.sides[side].refit(mode_side_spread, 2, keep);
      mode.side_advantages[side] = sums.sides[side].value;
    }
  }
}

// A statistic counts by the square of its correlation with winning, and in that direction.
void Learner::refit_statistics(double keep) {
  constexpr double prior_count = 10;
  // Keeps statistics that all mean nothing from being scaled up to full weight.
  constexpr double total_min = 0.02;
  std::array<double, statistics_max>& weights = state_.knowledge.statistic_weights;
  double total = total_min;
  for (std::size_t name = 0; name < statistics_max; ++name) {
    StatisticSums& sums = state_.statistics[name];
    weights[name] =
        sums.sum * std::abs(sums.sum) / ((sums.squares + 1) * (sums.count + prior_count));
    total += std::abs(weights[name]);
    sums = {sums.count * keep, sums.sum * keep, sums.squares * keep};
  }
  for (double& value : weights) value /= total;
}

std::string Learner::save() const {
  static_assert(std::is_trivially_copyable_v<State>);
  std::string bytes(format_tag);
  bytes.append(reinterpret_cast<const char*>(&state_), sizeof state_);
  const std::uint32_t sum = checksum(bytes);
  bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
  return bytes;
}

Status Learner::restore(std::string_view bytes) {
  std::uint32_t sum = 0;
  const std::size_t covered = format_tag.size() + sizeof state_;
  if (!bytes.starts_with(format_tag) || bytes.size() != covered + sizeof sum) {
    return Error{"what chemistry had learned is damaged, or was saved by a newer release"};
  }
  std::memcpy(&sum, bytes.data() + covered, sizeof sum);
  if (sum != checksum(bytes.substr(0, covered))) {
    return Error{"what chemistry had learned is damaged: its checksum is wrong"};
  }
  std::memcpy(static_cast<void*>(&state_), bytes.data() + format_tag.size(), sizeof state_);
  state_.fit.reset(config_, WeightFit::Reset::fixed_weights);
  publish_weights();
  return {};
}

}  // namespace teamskill::chemistry
