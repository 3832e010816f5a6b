#include "ratings/math/pairings.h"

#include <algorithm>
#include <vector>

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ratings/math/pairings.cpp"
#include <hwy/foreach_target.h>

#include "ratings/math/duels-inl.h"
#include "ratings/math/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {
namespace {

HWY_INLINE double game_variance(const Performance& opponent) {
  return opponent.variance + 2 * opponent.noise;
}

// The two steps of one game. `unit` is 1 / d.
template <typename Real>
HWY_INLINE std::array<Real, 2> game(PairingRule rule, Real lead, Real unit, Real places_behind) {
  const Real score = select(places_behind < 0.0, 1.0, select(places_behind > 0.0, 0.0, 0.5));
  const Real expected = select(lead == 0.0, 0.5, chance(rule.curve, lead * unit));
  const Real g = rule.weigh_by_certainty ? unit * logistic_slope : Real(1.0);
  return {g * (score - expected), g * g * expected * (1.0 - expected)};
}

struct OnePairing {
  static constexpr std::size_t inputs = 4;
  static constexpr std::size_t outputs = 4;

  static HWY_INLINE std::array<double, inputs> read(const Performance& a, const Performance& b) {
    return {a.mean - b.mean, game_variance(a), game_variance(b), a.rank - b.rank};
  }

  template <typename Real>
  HWY_INLINE std::array<Real, outputs> solve(const std::array<Real, inputs>& in) const {
    const auto& [lead, against_first, against_second, places_behind] = in;
    const auto first = game(rule, lead, 1.0 / sqrt(against_second), places_behind);
    const auto second = game(rule, -lead, 1.0 / sqrt(against_first), -places_behind);
    return {first[0], first[1], second[0], second[1]};
  }

  HWY_INLINE void write(ContestPlace place, const std::array<double, outputs>& out) const {
    corrections[place.first_team] = {out[0], out[1]};
    corrections[place.first_team + 1] = {out[2], out[3]};
  }

  PairingRule rule;
  Correction* corrections;
};

bool pair_duels(const Contests& contests, PairingRule rule, Correction* corrections) {
  return DuelBatch(OnePairing{rule, corrections}).run(contests);
}

// Each lane is a team that meets everyone, itself included, in the same order. Equal teams so get
// equal bits; the game against itself is taken out afterwards.
void pair_field(std::span<const Performance> teams, PairingRule rule, Correction* corrections) {
  const std::size_t width = padded(teams.size());
  thread_local std::vector<double> columns;
  columns.assign(3 * width, 0.0);
  double* const means = columns.data();
  double* const ranks = means + width;
  double* const units = ranks + width;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    means[team] = teams[team].mean;
    ranks[team] = teams[team].rank;
    units[team] = 1 / sqrt(game_variance(teams[team]));
  }

  const auto opponents = static_cast<double>(teams.size() - 1);
  for (std::size_t first = 0; first < teams.size(); first += lane_count<Lanes>) {
    const Lanes mean = load<Lanes>(means + first);
    const Lanes rank = load<Lanes>(ranks + first);
    Lanes surprise = 0.0;
    Lanes information = 0.0;
    for (std::size_t other = 0; other < teams.size(); ++other) {
      const auto steps = game<Lanes>(rule, mean - means[other], units[other], rank - ranks[other]);
      surprise = surprise + steps[0];
      information = information + steps[1];
    }
    information = information - game<Lanes>(rule, 0.0, load<Lanes>(units + first), 0.0)[1];

    std::array<std::array<double, lane_count<Lanes>>, 2> averages;
    store(surprise / opponents, averages[0].data());
    store(at_least(information, 0.0) / opponents, averages[1].data());
    for (std::size_t lane = 0; lane < std::min(lane_count<Lanes>, teams.size() - first); ++lane) {
      corrections[first + lane] = {averages[0][lane], averages[1][lane]};
    }
  }
}

}  // namespace
}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill::math {

HWY_EXPORT(pair_duels);
HWY_EXPORT(pair_field);

void pairing_corrections(const Contests& contests, PairingRule rule,
                         std::span<Correction> corrections) {
  const bool has_fields = HWY_DYNAMIC_DISPATCH(pair_duels)(contests, rule, corrections.data());
  if (!has_fields) return;
  for_each_field(contests, [&](ContestPlace place, std::span<const Performance> teams) {
    HWY_DYNAMIC_DISPATCH(pair_field)(teams, rule, &corrections[place.first_team]);
  });
}

}  // namespace teamskill::math
#endif
