#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "ratings/math/functions.h"
#include "ratings/math/odds.h"
#include "ratings/math/ranking.h"
#include "tests/ratings/simd_targets.h"

namespace teamskill::math {
namespace {

std::vector<double> evenly(double low, double high, int count = 2003) {
  std::vector<double> values(static_cast<std::size_t>(count));
  for (int at = 0; at < count; ++at) values[at] = low + (high - low) * at / (count - 1);
  return values;
}

long double exact_cdf(long double z) {
  return std::erfc(-z / std::numbers::sqrt2_v<long double>) / 2;
}

double relative_error(double got, long double want) {
  return static_cast<double>(std::abs((got - want) / want));
}

// The moments of a unit normal around `lead`, kept between `low` and `high`, by Simpson's rule.
Truncation<> integrate(double lead, double low, double high) {
  constexpr int steps = 20'000;
  const long double peak = std::clamp(lead, low, high);
  std::array<long double, 3> moments{};
  for (int step = 0; step <= steps; ++step) {
    const long double x = low - peak + static_cast<long double>(high - low) * step / steps;
    const int weight = step % steps == 0 ? 1 : 2 + 2 * (step % 2);
    const long double mass = weight * std::exp(-x * (x / 2 + peak - lead));
    moments = {moments[0] + mass, moments[1] + mass * x, moments[2] + mass * x * x};
  }
  const long double mean = moments[1] / moments[0];
  return {static_cast<double>(mean + peak - lead),
          static_cast<double>(1 - (moments[2] / moments[0] - mean * mean))};
}

TEST(Math, ExpAndLogAreGoodToTheLastBits) {
  for (const double x : evenly(-700, 700)) {
    EXPECT_LT(relative_error(exp(x), std::exp(static_cast<long double>(x))), 3e-16) << x;
    const double y = std::exp(x + 0.01);
    EXPECT_LT(relative_error(log(y), std::log(static_cast<long double>(y))), 3e-16) << y;
  }
  for (const double y : evenly(0.5, 2.001)) {
    EXPECT_LT(relative_error(log(y), std::log(static_cast<long double>(y))), 3e-16) << y;
  }
  EXPECT_EQ(exp(0.0), 1);
  EXPECT_EQ(log(1.0), 0);
}

TEST(Math, NormalTailKeepsItsRelativePrecision) {
  for (const double z : evenly(-37, 9)) {
    // Rounding z squared is the larger error far out.
    EXPECT_LT(relative_error(normal_cdf(z), exact_cdf(z)), 1e-15 + 1e-16 * z * z) << z;
  }
}

TEST(Math, QuantileInvertsTheDistribution) {
  for (const double z : evenly(-37, 3, 81)) {
    EXPECT_NEAR(normal_quantile(static_cast<double>(exact_cdf(z))), z, 1e-13);
  }
}

TEST(Math, TruncationsAgreeWithQuadrature) {
  for (const double lead : {-100.0, -38.0, -9.0, -1.5, -1e-3, 0.0, 0.7, 4.0, 100.0}) {
    const Truncation<> win =
        integrate(lead, 0, std::max(lead, 0.0) + 30 / (2 - std::min(lead, 0.0)));
    EXPECT_NEAR(truncate_win(lead).v, win.v, 1e-9) << lead;
    EXPECT_NEAR(truncate_win(lead).w, win.w, 1e-9) << lead;
    for (const double margin : {1e-12, 1e-6, 4e-5, 9e-4, 2e-3, 0.1, 1.0}) {
      const Truncation<> draw = integrate(lead, -margin, margin);
      EXPECT_NEAR(truncate_draw(lead, margin).v, draw.v, 1e-9) << lead << " " << margin;
      EXPECT_NEAR(truncate_draw(lead, margin).w, draw.w, 1e-9) << lead << " " << margin;
    }
    EXPECT_EQ(truncate_draw(lead, 0).v, -lead);
    EXPECT_EQ(truncate_draw(lead, 0).w, 1);
  }
}

TEST(Math, ExtremeArgumentsGiveFiniteResults) {
  for (const double x : {-1e150, -1e30, -800.0, -1e-320, 0.0, 1e-320, 800.0, 1e30, 1e150}) {
    EXPECT_TRUE(std::isfinite(exp(x) + log(x) + logistic(x) + normal_cdf(x))) << x;
    for (const Truncation<> cut :
         {truncate_win(x), truncate_draw(x, 1), truncate_draw(1, std::abs(x))}) {
      EXPECT_TRUE(std::isfinite(cut.v) && cut.w >= 0 && cut.w <= 1) << x;
    }
  }
}

TEST(Math, ArraysHaveTheBitsOfSingleValuesOnEveryTarget) {
  const auto check = [](void (*each)(std::span<double>), double (*one)(double), double reach) {
    std::vector<double> got = evenly(-reach, reach);
    std::vector<double> want = got;
    each(got);
    std::ranges::transform(want, want.begin(), one);
    EXPECT_EQ(got, want);
  };
  for_each_simd_target([&] {
    check(exp, exp, 720);
    check(log, log, 50);
    check(logistic, logistic, 50);
    check(normal_cdf, normal_cdf, 40);
  });
}

TEST(Math, ChancesOfFinishingFirstAgreeWithFineIntegration) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> unit;
  for (const std::uint32_t size : {3U, 4U, 9U, 40U}) {
    std::vector<Performance> teams(size);
    for (Performance& team : teams) team = {10 * unit(random), 70 * unit(random), 4};
    std::vector<double> want(size);
    for (const double x : evenly(-60, 70, 1301)) {
      double all_below = 1;
      std::vector<double> hazards;
      for (const Performance& team : teams) {
        const double deviation = std::sqrt(team.variance + team.noise);
        const double z = (x - team.mean) / deviation;
        all_below *= normal_cdf(z);
        hazards.push_back(truncate_win(z).v / deviation);
      }
      for (std::size_t team = 0; team < size; ++team) want[team] += 0.1 * hazards[team] * all_below;
    }
    Odds odds;
    std::vector<double> wins(size);
    contest_odds({teams, {&size, 1}}, {}, {&odds, 1}, wins);
    for (std::size_t team = 0; team < size; ++team) EXPECT_NEAR(wins[team], want[team], 1e-6);
  }
}

// At the fixed point the links' forces cancel, and an even field is its own mirror image.
TEST(Math, PropagationSettlesInLongChains) {
  for (const std::uint32_t size : {100U, 2000U}) {
    for (const double margin_square : {0.0, 0.27}) {
      std::vector<Performance> teams(size);
      for (std::uint32_t at = 0; at < size; ++at) teams[at] = {25, 69, 17, margin_square, 1.0 * at};
      std::vector<Correction> steps(size);
      rank_corrections({teams, {&size, 1}}, steps);
      for (std::uint32_t at = 0; at < size / 2; at += 7) {
        EXPECT_NEAR(steps[at].mean_step, -steps[size - 1 - at].mean_step, 1e-8) << size;
      }
    }
  }
}

}  // namespace
}  // namespace teamskill::math
