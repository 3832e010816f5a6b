// Weng and Lin, "A Bayesian Approximation Method for Online Ranking", 2011: the Plackett-Luce
// update, with OpenSkill's defaults.

#include <cmath>

#include "ratings/learners/learner.h"
#include "ratings/math/functions.h"
#include "ratings/variants/team_model.h"

namespace teamskill {
namespace {

using math::Correction;
using math::Performance;

// These two write the paper's omega and delta, before any scaling. `unit` is 1 / c.
void choose_between_two(std::span<const Performance> teams, double unit, Correction* out) {
  const double chance = math::logistic((teams[0].mean - teams[1].mean) * unit);
  const double surprise = math::score_against(teams[0], teams[1]) - chance;
  out[0] = {surprise, chance * (1 - chance)};
  out[1] = {-surprise, chance * (1 - chance)};
}

// The teams that share a place, and the choice of that place among them and all who finished later.
struct Place {
  std::span<const std::uint32_t> teams;
  double best = 0;   // The highest mean in the choice. Strengths relative to it cannot overflow.
  double total = 0;  // Of those strengths.
};

// From last place to first.
const std::vector<Place>& list_places(std::span<const Performance> teams, double unit) {
  thread_local std::vector<std::uint32_t> order;
  thread_local std::vector<Place> places;
  order.clear();
  for (std::uint32_t team = 0; team < teams.size(); ++team) order.push_back(team);
  std::ranges::sort(order, std::greater(), [&](std::uint32_t team) {
    return std::pair(teams[team].rank, teams[team].mean);
  });

  places.clear();
  Place place{.teams = {}, .best = teams[order[0]].mean};
  for (std::span<const std::uint32_t> rest = order; !rest.empty();) {
    std::size_t tied = 1;
    while (tied < rest.size() && teams[rest[tied]].rank == teams[rest[0]].rank) ++tied;
    const double best = std::max(place.best, teams[rest[0]].mean);
    place = {rest.first(tied), best, place.total * math::exp((place.best - best) * unit)};
    for (const std::uint32_t team : place.teams) {
      place.total += math::exp((teams[team].mean - best) * unit);
    }
    places.push_back(place);
    rest = rest.subspan(tied);
  }
  return places;
}

// Running sums over the earlier choices replace the paper's loop over pairs of teams.
void choose_in_turn(std::span<const Performance> teams, double unit, Correction* out) {
  const std::vector<Place>& places = list_places(teams, unit);
  double best = places.back().best;
  double chances = 0;  // Summed over the choices so far, for a team of mean `best`.
  double squares = 0;
  for (std::size_t index = places.size(); index-- > 0;) {
    const Place& place = places[index];
    const double rescale = math::exp((place.best - best) * unit);
    best = place.best;
    chances = chances * rescale + 1 / place.total;
    squares = squares * rescale * rescale + 1 / (place.total * place.total);
    for (const std::uint32_t team : place.teams) {
      const double strength = math::exp((teams[team].mean - best) * unit);
      out[team] = {1 / static_cast<double>(place.teams.size()) - strength * chances,
                   std::max(0.0, strength * (chances - strength * squares))};
    }
  }
}

void correct_contest(std::span<const Performance> teams, Correction* out) {
  double variance = 0;
  for (const Performance& team : teams) variance += team.variance + team.noise;
  const double unit = 1 / std::sqrt(variance);
  if (teams.size() == 2) {
    choose_between_two(teams, unit, out);
  } else {
    choose_in_turn(teams, unit, out);
  }
  for (const Performance& team : teams) {
    const double gamma = std::sqrt(team.variance) * unit;
    *out = {out->mean_step * unit, gamma * out->variance_step * unit * unit};
    ++out;
  }
}

}  // namespace

struct WengLin : BaseLearner {
  double mu = 25;
  double sigma = 25.0 / 3;
  double beta = 25.0 / 6;
  double tau = 25.0 / 300;
  double kappa = 1e-4;

  // Forecasts depend only on the ratios of the deviations, so tuning leaves sigma to set the scale.
  std::vector<Setting> settings() {
    return {
        {"mu", mu, any_mean, {}, "A newcomer's mean"},
        {"sigma", sigma, any_deviation, {}, "A newcomer's deviation"},
        {"beta",
         beta,
         any_deviation,
         {sigma / 10, sigma * 20},
         "The deviation of a team's performance"},
        {"tau", tau, any_amount, {0, sigma / 4}, "The deviation of the drift before each match"},
        {"kappa", kappa, {1e-16, 1}, {}, "The least share of a variance that one match leaves"},
    };
  }

  double drift() const { return tau * tau; }

  static math::OddsRule odds_rule() { return {math::Curve::normal, math::Quality::closeness}; }

  Performance performance(const TeamSum& team) const {
    return {.mean = team.mean, .variance = team.variance, .noise = beta * beta};
  }

  static void correct(const math::Contests& contests, std::span<Correction> corrections) {
    std::size_t first = 0;
    for (const std::uint32_t size : contests.sizes) {
      correct_contest(contests.teams.subspan(first, size), &corrections[first]);
      first += size;
    }
  }

  void update(Member& member, double weight, Correction correction) const {
    update_gaussian(member, drift(), weight, correction, kappa);
  }
};

template ModelResult make_team_model<WengLin>(const ModelSpec& spec);

}  // namespace teamskill
