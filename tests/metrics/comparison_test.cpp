#include "metrics/comparison.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "stream/load/dice.h"
#include "tests/metrics/duels.h"

namespace teamskill {
namespace {

// Three forecasters of the same matches: one knows the odds, and two are off by as much each way.
std::vector<ModelScores> forecasters(std::uint64_t seed, int matches, int repeats = 1) {
  Dice dice(seed);
  std::vector<ModelScores> models{{"high", {}}, {"low", {}}, {"right", {}}};
  for (int match = 0; match < matches; ++match) {
    const double chance = dice.chance(0.5) ? 0.7 : 0.3;
    const First result = dice.chance(chance) ? First::wins : First::loses;
    for (int model = 0; const double error : {0.1, -0.1, 0.0}) {
      auto& scores = models[model++].scores;
      scores.insert(scores.end(), repeats, duel(chance + error, result));
    }
  }
  return models;
}

TEST(Comparison, IntervalsHoldTheTruthNineteenTimesInTwenty) {
  int covered = 0;
  int false_alarms = 0;
  constexpr int trials = 200;
  for (int seed = 0; seed < trials; ++seed) {
    const std::vector<ComparedModel> results = compare_models(forecasters(seed, 150));
    const Estimate& accuracy = results[2].figures[Figure::accuracy];
    covered += accuracy.low <= 0.7 && 0.7 <= accuracy.high ? 1 : 0;
    false_alarms += results[1].differences[Figure::log_loss].excludes_zero() ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * trials, 8);
  EXPECT_NEAR(false_alarms, 0.05 * trials, 8);
}

TEST(Comparison, PairingShowsAGainThatTheSeparateIntervalsHide) {
  const std::vector<ComparedModel> results = compare_models(forecasters(1, 2000));
  const Estimate& first = results[0].figures[Figure::log_loss];
  const Estimate& right = results[2].figures[Figure::log_loss];
  EXPECT_GT(right.high, first.low);
  EXPECT_DOUBLE_EQ(results[2].differences[Figure::log_loss].value, right.value - first.value);
  EXPECT_LT(results[2].differences[Figure::log_loss].high, 0);
}

TEST(Comparison, ASeriesOfLikeMatchesCountsAsLessEvidence) {
  const auto width = [](int matches, int repeats) {
    const Estimate accuracy =
        compare_models(forecasters(2, matches, repeats))[2].figures[Figure::accuracy];
    return accuracy.high - accuracy.low;
  };
  EXPECT_NEAR(width(1000, 3) / width(3000, 1), std::numbers::sqrt3, 0.3);
}

TEST(Comparison, AFewMatchesGiveNoInterval) {
  const std::vector<ComparedModel> results = compare_models(forecasters(3, 5));
  EXPECT_FALSE(std::isnan(results[1].figures[Figure::log_loss].value));
  EXPECT_TRUE(std::isnan(results[1].figures[Figure::log_loss].low));
  EXPECT_FALSE(results[1].differences[Figure::log_loss].excludes_zero());
}

TEST(Comparison, CloseGamesArePickedAsInThePaper) {
  const std::vector<ModelScores> models{
      {"chemistry", {}}, {"glicko", {}}, {"elo:k2", {}}, {"elo", {}}, {"elo:allk-ev", {}}};
  const std::vector<std::size_t> judges{1, 0, 3, 4, 3};
  for (std::size_t model = 0; model < models.size(); ++model) {
    EXPECT_EQ(close_game_judge(models, model), judges[model]) << models[model].model;
  }
  EXPECT_EQ(close_game_judge(std::span(models).first(1), 0), 0U);
}

TEST(Comparison, EachModelIsTestedOnTheOthersCloseGames) {
  std::vector<ModelScores> models{{"elo", std::vector(5, duel(0.8, First::wins))},
                                  {"elo:allk-ev", std::vector(5, duel(0.2, First::wins))}};
  models[0].scores[1] = duel(0.49, First::wins);
  models[1].scores[1] = duel(0.9, First::wins);
  models[1].scores[3] = duel(0.49, First::wins);

  const std::vector<ComparedModel> results = compare_models(models);
  EXPECT_EQ(results[0].card.close_accuracy, 1);
  EXPECT_EQ(results[1].card.close_accuracy, 1);
  EXPECT_EQ(results[1].differences[Figure::close_accuracy].value, 1);
}

}  // namespace
}  // namespace teamskill
