#include "ratings/math/odds.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ratings/math/odds.cpp"
#include <hwy/foreach_target.h>

#include "ratings/math/duels-inl.h"
#include "ratings/math/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {
namespace {

struct DuelOdds {
  static constexpr std::size_t inputs = 4;
  static constexpr std::size_t outputs = 5;

  static HWY_INLINE std::array<double, inputs> read(const Performance& a, const Performance& b) {
    return {a.mean - b.mean, a.variance + b.variance, a.noise + b.noise,
            a.margin_square + b.margin_square};
  }

  // Works with the underdog's chances, which keep their precision however small they are.
  template <typename Real>
  HWY_INLINE std::array<Real, outputs> solve(const std::array<Real, inputs>& in) const {
    const auto& [lead, variance, noise, margin_square] = in;
    const Real unit = 1.0 / sqrt(variance + noise);
    const Real deficit = -abs(lead) * unit;
    const Real outperforms = select(lead == 0.0, 0.5, chance(rule.curve, deficit));
    Real upset = outperforms;
    Real draw = 0.0;
    if (const auto can_draw = margin_square > 0.0; any(can_draw)) {
      const Real margin = sqrt(margin_square) * unit;
      upset = select(can_draw, chance(rule.curve, deficit - margin), upset);
      draw = select(can_draw, at_least(chance(rule.curve, deficit + margin) - upset, 0.0), 0.0);
    }
    const Real expected = select(lead == 0.0, upset, at_least(1.0 - (upset + draw), upset));
    const Real quality = rule.quality == Quality::closeness
                             ? 4.0 * outperforms * (1.0 - outperforms)
                             : sqrt(noise / (variance + noise)) * exp(deficit * deficit * -0.5);
    const auto behind = lead < 0.0;
    return {quality, draw, select(behind, outperforms, 1.0 - outperforms),
            select(behind, upset, expected), select(behind, expected, upset)};
  }

  HWY_INLINE void write(ContestPlace place, const std::array<double, outputs>& out) const {
    odds[place.contest] = {.quality = out[0], .draw = out[1], .first_outperforms = out[2]};
    wins[place.first_team] = out[3];
    wins[place.first_team + 1] = out[4];
  }

  OddsRule rule;
  Odds* odds;
  double* wins;
};

bool duel_odds(const Contests& contests, OddsRule rule, Odds* odds, double* wins) {
  return DuelBatch(DuelOdds{rule, odds, wins}).run(contests);
}

// The levels at which the best performance is sampled, from the top down.
struct Grid {
  static constexpr int points_max = 512;
  double top;
  double step;
};

Grid grid_for(std::span<const Performance> teams) {
  double top = std::numeric_limits<double>::lowest();
  double bottom = top;
  double narrowest = std::numeric_limits<double>::max();
  for (const Performance& team : teams) {
    const double deviation = sqrt(team.variance + team.noise);
    const double mean = team.mean - teams[0].mean;
    top = std::max(top, mean + 6 * deviation);
    bottom = std::max(bottom, mean - 6 * deviation);
    narrowest = std::min(narrowest, deviation);
  }
  // The best of many performances varies less than any one of them.
  const double step = 0.9 * narrowest / sqrt(2 * log(static_cast<double>(teams.size())));
  return {top, std::max(step, (top - bottom) / Grid::points_max)};
}

// A team is first with density (its density / its distribution) * (everyone's distributions). The
// trapezoid rule converges exponentially on that, and shares the product among all the teams.
void first_place_chances(std::span<const Performance> teams, std::span<double> wins) {
  const std::size_t width = padded(teams.size());
  thread_local std::vector<double> columns;
  columns.assign(5 * width, 0.0);
  double* const heights = columns.data();  // Of the top of the grid above the team's mean.
  double* const units = heights + width;
  double* const distributions = units + width;
  double* const hazards = distributions + width;
  double* const sums = hazards + width;

  const Grid grid = grid_for(teams);
  for (std::size_t team = 0; team < teams.size(); ++team) {
    heights[team] = grid.top - (teams[team].mean - teams[0].mean);
    // A team narrower than the grid's step would fall between its points.
    units[team] = 1 / std::max(sqrt(teams[team].variance + teams[team].noise), grid.step);
  }

  double all_below = 1;
  for (int point = 0; point <= Grid::points_max && all_below > 1e-9; ++point) {
    const double depth = point * grid.step;
    for (std::size_t team = 0; team < width; team += lane_count<Lanes>) {
      const Lanes unit = load<Lanes>(units + team);
      const Lanes z = (load<Lanes>(heights + team) - depth) * unit;
      store(normal_cdf(z), distributions + team);
      store(truncate_win(z).v * unit, hazards + team);
    }
    all_below = 1;
    for (std::size_t team = 0; team < teams.size(); ++team) all_below *= distributions[team];
    for (std::size_t team = 0; team < width; team += lane_count<Lanes>) {
      store(load<Lanes>(sums + team) + load<Lanes>(hazards + team) * all_below, sums + team);
    }
  }

  double total = 0;
  for (std::size_t team = 0; team < teams.size(); ++team) total += sums[team];
  for (std::size_t team = 0; team < teams.size(); ++team) wins[team] = sums[team] / total;
}

// The determinants and the quadratic form of the matrix formula reduce to sums over the teams.
double draw_density(std::span<const Performance> teams) {
  double noise_share = 1;
  double noise_precision = 0;
  double precision = 0;
  double weighted_means = 0;
  for (const Performance& team : teams) {
    const double team_precision = 1 / (team.variance + team.noise);
    noise_share *= team.noise * team_precision;
    noise_precision += 1 / team.noise;
    precision += team_precision;
    weighted_means += team.mean * team_precision;
  }
  double spread = 0;
  for (const Performance& team : teams) {
    const double lead = team.mean - weighted_means / precision;
    spread += lead * lead / (team.variance + team.noise);
  }
  return std::min(sqrt(noise_share * noise_precision / precision) * exp(-spread / 2), 1.0);
}

double closeness(std::span<const Performance> teams, OddsRule rule) {
  std::array<Performance, 2> best;
  std::ranges::partial_sort_copy(teams, best, [](const Performance& a, const Performance& b) {
    return a.mean != b.mean ? a.mean > b.mean : a.variance + a.noise > b.variance + b.noise;
  });
  return DuelOdds{rule, nullptr, nullptr}.solve(DuelOdds::read(best[0], best[1]))[0];
}

Odds field_odds(std::span<const Performance> teams, OddsRule rule, std::span<double> wins) {
  first_place_chances(teams, wins);
  return {.quality =
              rule.quality == Quality::closeness ? closeness(teams, rule) : draw_density(teams)};
}

}  // namespace
}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill::math {

HWY_EXPORT(duel_odds);
HWY_EXPORT(field_odds);

void contest_odds(const Contests& contests, OddsRule rule, std::span<Odds> odds,
                  std::span<double> wins) {
  const bool has_fields = HWY_DYNAMIC_DISPATCH(duel_odds)(contests, rule, odds.data(), wins.data());
  if (!has_fields) return;
  for_each_field(contests, [&](ContestPlace place, std::span<const Performance> teams) {
    odds[place.contest] =
        HWY_DYNAMIC_DISPATCH(field_odds)(teams, rule, wins.subspan(place.first_team));
  });
}

}  // namespace teamskill::math
#endif
