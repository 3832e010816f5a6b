#include "ratings/math/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include "ratings/math/propagation.h"
#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ratings/math/ranking.cpp"
#include <hwy/foreach_target.h>

#include "ratings/math/duels-inl.h"
#include "ratings/math/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {
namespace {

struct ClosedForm {
  static constexpr std::size_t inputs = 4;
  static constexpr std::size_t outputs = 2;

  static HWY_INLINE std::array<double, inputs> read(const Performance& a, const Performance& b) {
    return {a.mean - b.mean, (a.variance + a.noise) + (b.variance + b.noise),
            a.margin_square + b.margin_square, a.rank - b.rank};
  }

  template <typename Real>
  static HWY_INLINE std::array<Real, outputs> solve(const std::array<Real, inputs>& in) {
    const auto& [lead, variance, margin_square, places_behind] = in;
    const Real unit = 1.0 / sqrt(variance);
    const Real towards_winner = select(places_behind > 0.0, -unit, unit);
    const auto [v, w] =
        truncate(lead * towards_winner, sqrt(margin_square) * unit, places_behind == 0.0);
    return {v * towards_winner, w * unit * unit};
  }

  HWY_INLINE void write(ContestPlace place, const std::array<double, outputs>& out) const {
    corrections[place.first_team] = {out[0], out[1]};
    corrections[place.first_team + 1] = {-out[0], out[1]};
  }

  Correction* corrections;
};

bool correct_duels(const Contests& contests, Correction* corrections) {
  return DuelBatch(ClosedForm{corrections}).run(contests);
}

}  // namespace
}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill::math {
namespace {

HWY_EXPORT(correct_duels);

// The same ratings summed in another order differ in their last bits.
bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-13 * std::abs(a + b); }

bool are_twins(const Performance& a, const Performance& b) {
  return a.rank == b.rank && nearly_equal(a.mean, b.mean) && nearly_equal(a.variance, b.variance) &&
         nearly_equal(a.noise, b.noise) && nearly_equal(a.margin_square, b.margin_square);
}

void sort_by_finish(std::span<const Performance> teams, std::span<std::uint32_t> chain, Ties ties) {
  std::ranges::sort(chain, [&](std::uint32_t left, std::uint32_t right) {
    const Performance& a = teams[left];
    const Performance& b = teams[right];
    if (a.rank != b.rank) return a.rank < b.rank;
    if (ties == Ties::as_listed) return left < right;
    // The stronger of two tied teams goes nearer the winners.
    return std::tie(b.mean, a.variance, a.noise, a.margin_square, left) <
           std::tie(a.mean, b.variance, b.noise, b.margin_square, right);
  });
}

// Only their places in the chain tell twins apart, so each gets the average over those places.
void share_among_twins(std::span<const Performance> teams, std::span<const std::uint32_t> chain,
                       std::span<Correction> corrections) {
  while (!chain.empty()) {
    std::size_t count = 1;
    while (count < chain.size() && are_twins(teams[chain[0]], teams[chain[count]])) ++count;
    if (count > 1) {
      Correction shared;
      for (const std::uint32_t team : chain.first(count)) {
        shared.mean_step += corrections[team].mean_step / static_cast<double>(count);
        shared.variance_step += corrections[team].variance_step / static_cast<double>(count);
      }
      for (const std::uint32_t team : chain.first(count)) corrections[team] = shared;
    }
    chain = chain.subspan(count);
  }
}

void correct_fields(const Contests& contests, std::span<Correction> corrections, Ties ties) {
  thread_local std::vector<std::uint32_t> order;
  thread_local std::vector<std::span<const std::uint32_t>> chains;
  order.resize(contests.teams.size());
  std::iota(order.begin(), order.end(), 0);
  chains.clear();
  for_each_field(contests, [&](ContestPlace place, std::span<const Performance> teams) {
    const std::span chain(&order[place.first_team], teams.size());
    sort_by_finish(contests.teams, chain, ties);
    chains.emplace_back(chain);
  });
  propagate(contests.teams, chains, corrections);
  if (ties == Ties::as_listed) return;
  for (const auto chain : chains) share_among_twins(contests.teams, chain, corrections);
}

}  // namespace

void rank_corrections(const Contests& contests, std::span<Correction> corrections, Ties ties) {
  const bool has_fields = HWY_DYNAMIC_DISPATCH(correct_duels)(contests, corrections.data());
  if (has_fields) correct_fields(contests, corrections, ties);
}

}  // namespace teamskill::math
#endif
