#include "metrics/scores.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <utility>
#include <vector>

#include "metrics/score_windows.h"
#include "tests/metrics/duels.h"

namespace teamskill {
namespace {

MatchScore score_free_for_all(const std::vector<std::pair<int, int>>& ranks_and_strengths) {
  MatchList list;
  Forecasts forecasts;
  list.matches.push_back({.team_count = static_cast<std::uint16_t>(ranks_and_strengths.size())});
  forecasts.matches.emplace_back();
  for (const auto& [rank, strength] : ranks_and_strengths) {
    list.teams.push_back({.rank = static_cast<double>(rank)});
    forecasts.teams.push_back({.strength = static_cast<double>(strength)});
  }
  std::vector<MatchScore> scores;
  score_matches(list, forecasts, scores);
  return scores.front();
}

TEST(Scores, FollowTheirDefinitionsAndLeaveOutDraws) {
  const Scorecard card = make_scorecard(std::vector{duel(0.8, First::wins), duel(0.7, First::loses),
                                                    duel(0.4, First::loses), duel(0.5, First::wins),
                                                    duel(0.9, First::draws)});
  EXPECT_EQ(card.matches, 4U);
  EXPECT_DOUBLE_EQ(card.accuracy, 2.5 / 4);
  EXPECT_DOUBLE_EQ(card.pair_error, 1.5 / 4);
  EXPECT_DOUBLE_EQ(card.log_loss, -std::log(0.8 * 0.3 * 0.6 * 0.5) / 4);
  EXPECT_DOUBLE_EQ(card.brier, (0.04 + 0.49 + 0.16 + 0.25) / 4);
}

TEST(Scores, NoMatchDefinesNoFigure) {
  const Scorecard card = make_scorecard({});
  EXPECT_EQ(card.matches, 0U);
  EXPECT_TRUE(std::isnan(card.accuracy));
  EXPECT_TRUE(std::isnan(card.calibration_error));
  EXPECT_TRUE(std::isnan(card.close_accuracy));
}

TEST(Scores, ACertainForecastThatFailsCostsAFiniteAmount) {
  EXPECT_NEAR(make_scorecard(std::vector{duel(1, First::loses)}).log_loss, 34.54, 0.01);
}

TEST(Scores, CalibrationComparesTheFavouritesChanceAndWinsInTenBins) {
  // In each bin the favourite wins three of four, whichever side it is on.
  std::vector<MatchScore> scores;
  for (int bin = 9; bin >= 0; --bin) {
    const double chance = 0.525 + 0.05 * bin;
    scores.insert(scores.end(), {duel(chance, First::wins), duel(1 - chance, First::loses),
                                 duel(chance, First::wins), duel(chance, First::loses)});
  }
  const Scorecard card = make_scorecard(scores);
  ASSERT_EQ(card.reliability.size(), 10U);
  EXPECT_NEAR(card.reliability.front().predicted, 0.525, 1e-12);
  EXPECT_EQ(card.reliability.front().observed, 0.75);
  EXPECT_NEAR(card.calibration_error, 0.125, 1e-12);
}

TEST(Scores, EqualForecastsAreNotSortedByWhoWon) {
  std::vector<MatchScore> scores(1000, duel(0.1, First::loses));
  for (std::size_t match = 0; match < scores.size(); match += 10) {
    scores[match] = duel(0.1, First::wins);
  }
  EXPECT_NEAR(make_scorecard(scores).calibration_error, 0, 1e-12);
}

TEST(Scores, CloseGamesAreTheFifthNearestToEven) {
  std::vector<MatchScore> scores(8, duel(0.9, First::wins));
  scores.push_back(duel(0.48, First::wins));
  scores.push_back(duel(0.55, First::wins));
  EXPECT_EQ(make_scorecard(scores).close_accuracy, 0.5);
}

RC_GTEST_PROP(PairError, EqualsComparingEveryPair, ()) {
  const auto teams = *rc::gen::container<std::vector<std::pair<int, int>>>(
      *rc::gen::inRange<std::size_t>(3, 40),
      rc::gen::pair(rc::gen::inRange(0, 8), rc::gen::inRange(0, 8)));
  MatchScore expected;
  for (const auto& [rank, strength] : teams) {
    for (const auto& [other_rank, other_strength] : teams) {
      if (rank >= other_rank) continue;
      ++expected.pairs;
      if (strength <= other_strength) expected.wrong_halves += strength < other_strength ? 2 : 1;
    }
  }
  const MatchScore score = score_free_for_all(teams);
  RC_ASSERT(score.pairs == expected.pairs);
  RC_ASSERT(score.wrong_halves == expected.wrong_halves);
  RC_ASSERT(!score.has_winner());
}

TEST(PairError, CoversTheLargestMatch) {
  std::vector<std::pair<int, int>> teams(match_players_max);
  for (int place = 0; auto& team : teams) {
    team = {place, place};
    ++place;
  }
  const Scorecard card = make_scorecard(std::vector{score_free_for_all(teams)});
  EXPECT_EQ(card.pair_error, 1);
  EXPECT_EQ(card.matches, 1U);
  EXPECT_EQ(card.two_team_matches, 0U);
}

TEST(ScoreWindows, CloseEveryThousandMatchesWhateverTheBatches) {
  ScoreWindows windows;
  std::vector<ScoreWindow> finished;
  Seq seq = 0;
  for (const std::size_t size : {1U, 998U, 1300U}) {
    std::vector<Match> matches(size);
    std::vector<MatchScore> scores;
    for (Match& match : matches) {
      match.seq = ++seq;
      scores.push_back(duel(0.6, seq <= 1000 ? First::wins : First::loses));
    }
    windows.add(matches, scores, finished);
  }
  ASSERT_EQ(finished.size(), 2U);
  EXPECT_EQ(finished[0].scorecard.accuracy, 1);
  EXPECT_EQ(finished[1].scorecard.accuracy, 0);
  EXPECT_EQ(finished[1].from_seq, 1001U);
  EXPECT_EQ(finished[1].to_seq, 2000U);
  EXPECT_EQ(windows.flush().value_or(ScoreWindow{}).rated, 299U);
  EXPECT_FALSE(windows.flush());
}

}  // namespace
}  // namespace teamskill
