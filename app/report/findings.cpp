#include "app/report/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace teamskill {
namespace {

std::vector<ScoredPeriod> score_periods(const Backtest& backtest,
                                        const std::vector<Period>& periods) {
  std::vector<ScoredPeriod> scored;
  scored.reserve(periods.size());
  for (const Period& period : periods) {
    scored.push_back({period, score_period(backtest.models, period)});
  }
  return scored;
}

}  // namespace

Figure Findings::leading_figure() const {
  const Scorecard& card = models.front().card;
  return 2 * card.two_team_matches > card.matches ? Figure::log_loss : Figure::pair_error;
}

std::string Findings::verdict() const {
  if (models.front().card.matches == 0) return "No match with a winner was scored.";
  if (models.size() == 1) return {};
  const Figure figure = leading_figure();
  const auto value_of = [&](const ComparedModel& model) { return model.figures[figure].value; };
  const auto best = std::ranges::min_element(models, {}, value_of);
  const bool first_leads = best == models.begin();
  const ComparedModel& other =
      first_leads ? *std::ranges::min_element(best + 1, models.end(), {}, value_of) : *best;
  const bool clear = other.differences[figure].excludes_zero();
  return fmt::format("{} has the lowest {}, {} its lead over {} {}.", best->model,
                     figure == Figure::log_loss ? "log loss" : "pair error", clear ? "and" : "but",
                     first_leads ? other.model : models.front().model,
                     clear ? "is more than noise" : "could be noise");
}

Findings make_findings(const Backtest& backtest, std::vector<std::string> sources) {
  return {std::move(sources), backtest.rated, compare_models(backtest.models),
          score_periods(backtest, backtest.events)};
}

std::vector<ScoredPeriod> make_timeline(const Backtest& backtest) {
  constexpr std::size_t points_max = 30;
  constexpr std::size_t point_matches_min = 250;
  if (backtest.events.size() > 1 && backtest.events.size() <= points_max) {
    return score_periods(backtest, backtest.events);
  }
  const std::size_t matches = backtest.times.size();
  const std::size_t points =
      std::min(matches, std::clamp<std::size_t>(matches / point_matches_min, 4, points_max));
  std::vector<Period> periods;
  periods.reserve(points);
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t first = point * matches / points;
    periods.push_back({"", backtest.times[first], first, (point + 1) * matches / points - first});
  }
  return score_periods(backtest, periods);
}

std::string figure_text(const FigureInfo& info, double value) {
  if (std::isnan(value)) return "-";
  return info.is_share ? fmt::format("{:.1f}%", 100 * value) : fmt::format("{:.4f}", value);
}

std::string margin_text(const FigureInfo& info, const Estimate& estimate) {
  if (std::isnan(estimate.high)) return {};
  const double margin = std::max(estimate.high - estimate.value, estimate.value - estimate.low);
  return info.is_share ? fmt::format("±{:.1f}", 100 * margin) : fmt::format("±{:.4f}", margin);
}

std::string difference_text(const FigureInfo& info, double value) {
  if (std::isnan(value)) return "-";
  return info.is_share ? fmt::format("{:+.1f}", 100 * value) : fmt::format("{:+.4f}", value);
}

bool is_gain(const FigureInfo& info, const Estimate& difference) {
  return (difference.value > 0) == info.higher_is_better;
}

}  // namespace teamskill
