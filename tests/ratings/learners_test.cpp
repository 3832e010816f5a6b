// What is particular to one learner or variant, with figures worked from the definitions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "ratings/learners/glicko_update.h"
#include "tests/ratings/arena.h"

namespace teamskill::arena {
namespace {

using testing::HasSubstr;

const Game first_beats_second = {{{0}, 1}, {{1}, 2}};

std::string refusal(const std::string& name,
                    const std::map<std::string, std::string>& settings = {},
                    const std::string& preset = "") {
  const auto model = make_model({.name = name, .preset = preset, .settings = settings});
  return model ? "accepted" : model.error().message;
}

TEST(Registry, RefusalsNameTheChoices) {
  EXPECT_THAT(refusal("elo2"), HasSubstr("trueskill, glicko, glicko2, elo, weng-lin"));
  for (const char* name : {"elo:", "elo:k0", "elo:k7", "elo:k22", "elo:allk:allk"}) {
    EXPECT_THAT(refusal(name), HasSubstr("k1 to k6, allk, allk-ev and allk-ls"));
  }
  EXPECT_THAT(refusal("elo", {}, "book"), HasSubstr("paper"));
  EXPECT_THAT(refusal("trueskill", {{"taux", "1"}}), HasSubstr("mu, sigma, beta, tau"));
  EXPECT_THAT(refusal("elo:k2", {{"subgroup_start", "x"}}), HasSubstr("prior or members"));
  for (const char* value : {"", "0", "-1", "nan", "inf", "1e999", "4x", "0x4"}) {
    EXPECT_THAT(refusal("trueskill", {{"beta", value}}), HasSubstr("beta must be a number from"));
  }
}

TEST(Registry, ThePlainSystemHasOneName) {
  EXPECT_EQ(Arena("glicko:k1").model().traits().name, "glicko");
  EXPECT_EQ(Arena("glicko:k2").model().traits().name, "glicko:k2");
}

std::uint64_t fingerprint(const std::string& model) {
  Arena arena(model);
  std::uint64_t hash = 0;
  const auto absorb = [&](const std::vector<double>& numbers) {
    for (const double number : numbers)
      hash = hash * 1'000'003 + std::bit_cast<std::uint64_t>(number);
  };
  for (int match = 0; match < 200; ++match) {
    arena.now = match * ms_per_day;
    Game game;
    for (int team = 0; team < 2 + match % 7 / 4; ++team) {
      const int size = 1 + (match / 3 + team * (match % 2)) % 4;
      game.push_back({players_from(10 * team + match % 5, size), (match + 1.0) * (team + 2) / 11});
      game.back().rank = std::fmod(std::floor(game.back().rank), 3);
    }
    absorb(numbers_of(arena.play(game)));
  }
  absorb(arena.state());
  return hash;
}

// A journal is replayed on other machines and by other builds. If a change to the mathematics moves
// these, raise the revision in ratings/variants/team_model.h.
TEST(Revision, HasTheSameBitsFromEveryCompilerAndProcessor) {
  EXPECT_EQ(Arena("elo").model().traits().revision, 1U);
  EXPECT_EQ(fingerprint("trueskill:allk-ev"), 10456945487685795212U);
  EXPECT_EQ(fingerprint("glicko:allk"), 5798018926679790143U);
  EXPECT_EQ(fingerprint("glicko2:allk-ls"), 11844191350240718029U);
  EXPECT_EQ(fingerprint("elo:k3"), 522060245894313442U);
  EXPECT_EQ(fingerprint("weng-lin:allk-ev"), 3223952720690845777U);
}

TEST(TrueSkillModel, GivesTheKnownFigures) {
  Arena fresh("trueskill");
  EXPECT_NEAR(fresh.play(first_beats_second).match.quality, 0.447, 0.001);
  EXPECT_NEAR(fresh.rating(0).mu, 29.396, 0.001);
  EXPECT_NEAR(fresh.rating(0).sigma, 7.171, 0.001);

  Arena no_draws("trueskill", {{"draw_probability", "0"}, {"tau", "0"}});
  no_draws.set(0, {30, 2});
  no_draws.set(1, {25, 2});
  EXPECT_NEAR(no_draws.predict(first_beats_second).teams[0].win_probability, 0.778, 0.001);
}

TEST(TrueSkillModel, KnownEqualsDrawAsOftenAsConfigured) {
  for (const char* preset : {"", "paper"}) {
    Arena arena("trueskill", {{"draw_probability", "0.3"}}, preset);
    for (const int player : players_from(0, 6)) arena.set(player, {25, 0});
    EXPECT_NEAR(arena.predict({{{0, 1, 2}}, {{3, 4, 5}}}).match.draw_probability, 0.3, 1e-14);
  }
}

TEST(TrueSkillModel, ADrawThatCannotHappenPullsTheTeamsTogether) {
  Arena arena("trueskill", {{"draw_probability", "0"}});
  arena.set(0, {35, 5});
  arena.play({{{0}, 1}, {{1}, 1}, {{2}, 2}});
  EXPECT_LT(arena.rating(0).mu, 35);
  EXPECT_GT(arena.rating(1).mu, 25);
}

TEST(TrueSkillModel, TiedTeamsAreEqualWhateverTheOrderOfTheirRatings) {
  Arena arena("trueskill");
  const std::array means = {0.1, 0.2, 0.3, 0.3, 0.2, 0.1};  // The two sums differ in the last bit.
  for (const int player : players_from(0, 6)) arena.set(player, {means[player], 5});
  arena.play({{{0, 1, 2}, 2}, {{3, 4, 5}, 2}, {{6}, 1}});
  EXPECT_EQ(arena.rating(0), arena.rating(5));
}

TEST(EloModel, MovesEveryMemberByTheWholeStep) {
  Arena arena("elo");
  arena.play({{{0, 1}, 1}, {{2, 3}, 2}});
  EXPECT_EQ(arena.rating(1), (Rating{1512, 0}));
  EXPECT_EQ(arena.rating(2), (Rating{1488, 0}));

  arena.set(0, {1912, 0});
  const Forecast forecast = arena.play(first_beats_second);
  EXPECT_NEAR(forecast.match.first_outperforms, 10.0 / 11, 1e-14);
  EXPECT_NEAR(forecast.match.quality, 40.0 / 121, 1e-14);
  EXPECT_NEAR(arena.rating(0).mu, 1912 + 24.0 / 11, 1e-11);
}

TEST(EloModel, AveragesOverThePairings) {
  Arena arena("elo");
  arena.play(free_for_all(4));
  EXPECT_EQ(arena.rating(0).mu, 1512);
  EXPECT_EQ(arena.rating(1).mu, 1504);
}

TEST(EloModel, ThePaperPresetUsesTheGaussianCurve) {
  Arena arena("elo", {}, "paper");
  const double start = 1500 + 193.4364 * std::numbers::sqrt2;
  arena.set(0, {start, 0});
  arena.play(first_beats_second);
  EXPECT_NEAR(arena.rating(0).mu - start, 24 * (1 - 0.841345), 1e-4);
}

TEST(UnevenTeams, AreFilledUpOnThe1500ScaleAndSummedOtherwise) {
  const Game two_against_six = {{{0, 1}, 1}, {players_from(2, 6), 2}};
  for (const std::string& name : learner_names) {
    Arena arena(name);
    const bool filled = arena.rating(0).mu == 1500;
    const Forecast forecast = arena.play(two_against_six);
    EXPECT_DOUBLE_EQ(forecast.teams[0].strength, filled ? 9000 : 50) << name;
    EXPECT_DOUBLE_EQ(forecast.teams[1].strength, filled ? 9000 : 150) << name;
  }
}

TEST(GlickoModel, IdlenessGrowsTheDeviationUpToANewcomers) {
  Arena arena("glicko");
  arena.set(0, {1600, 50});
  arena.player(0).last_played = 0;
  const Model& model = arena.model();
  EXPECT_EQ(model.aged(arena.player(0), 100 * ms_per_day).variance, 2500 + 6400);
  EXPECT_EQ(model.aged(arena.player(0), 9000 * ms_per_day).variance, 350 * 350);
  EXPECT_EQ(model.aged(arena.player(0), -ms_per_day).variance, 2500);

  Arena already_aged("glicko");
  already_aged.player(0).belief = {1600, 8900};
  arena.now = 100 * ms_per_day;
  EXPECT_EQ(numbers_of(arena.play(first_beats_second)),
            numbers_of(already_aged.play(first_beats_second)));
  EXPECT_EQ(arena.state(), already_aged.state());
}

TEST(Glicko2Model, CountsIdleDaysAsPeriodsWhenAsked) {
  Arena arena("glicko2", {{"periods_per_day", "0.5"}});
  arena.set(0, {1500, 50});
  arena.player(0).last_played = 0;
  EXPECT_NEAR(arena.model().aged(arena.player(0), 20 * ms_per_day).variance,
              2500 + 10 * std::pow(0.06 * 173.7178, 2), 1e-9);
}

// Glickman's equation for the volatility, as he wrote it, must change sign at the answer.
TEST(Glicko2Model, VolatilityIsSolvedOverTheWholeRange) {
  for (const double gap : {0.0, 300.0, 1000.0, 2000.0, 4000.0}) {
    for (const double deviation : {1.0, 30.0, 350.0}) {
      for (const double volatility : {0.001, 0.06, 0.5, 1.2}) {
        for (const double tau : {0.3, 1.2, 5.0}) {
          constexpr double scale = 173.7178;
          const double expected = 1 / (1 + std::exp(gap / scale));
          const double v = 1 / (expected * (1 - expected));
          const double delta = v * (1 - expected);
          const auto f = [&](double x) {
            const double total = std::pow(deviation / scale, 2) + v + std::exp(x);
            return std::exp(x) * (delta * delta - total) / (2 * total * total) -
                   (x - 2 * std::log(volatility)) / (tau * tau);
          };
          const Member member{.belief = {0, deviation * deviation}, .extra = volatility};
          const math::Correction upset = {(1 - expected) / scale, 1 / (v * scale * scale)};
          const double x = 2 * std::log(next_volatility(member, upset, tau));
          EXPECT_LT(f(x - 1e-9) * f(x + 1e-9), 0) << gap << " " << deviation << " " << volatility;

          Arena arena("glicko2", {{"tau", std::to_string(tau)}});
          arena.set(0, {1500 - gap, deviation});
          arena.player(0).extra<double>() = volatility;
          arena.play(first_beats_second);
          EXPECT_TRUE(std::isfinite(arena.rating(0).mu));
          EXPECT_LE(arena.rating(0).sigma, 350);
          EXPECT_LE(arena.player(0).extra<double>(), 0.12 + 1e-15);
        }
      }
    }
  }
}

TEST(ObservedDrawRate, ChangesOnlyBetweenEpochsAndCountsOnlyTwoTeamMatches) {
  Arena arena("elo");
  for (int match = 0; match < 99; ++match) arena.play({{{0}, 1}, {{1}, match < 25 ? 1.0 : 2.0}});
  arena.play({{{0}, 1}, {{1}, 1}, {{2}, 1}});
  EXPECT_EQ(arena.predict(first_beats_second).match.draw_probability, 0);
  arena.model().end_epoch();
  const Forecast forecast = arena.predict({{{3}}, {{4}}});
  EXPECT_EQ(forecast.match.draw_probability, 0.25);
  EXPECT_EQ(forecast.teams[0].win_probability, 0.375);
}

// Three players of 20, 25 and 30, a pair of 60 and, if asked, a whole team of 99.
TeamForecast forecast_of(const std::string& variant, bool whole_team_known,
                         const std::map<std::string, std::string>& settings = {}) {
  Arena arena("trueskill:" + variant, settings, "paper");
  for (const int player : {0, 1, 2}) arena.set(player, {20.0 + 5 * player, 1});
  arena.subgroup({0, 1}) = {.belief = {60, 2}, .matches = 1};
  if (whole_team_known) arena.subgroup({0, 1, 2}) = {.belief = {99, 3}, .matches = 1};
  return arena.predict({{{0, 1, 2}}, {{3, 4, 5}}}).teams[0];
}

TEST(Variants, CombineTheLevelsAsDefined) {
  EXPECT_DOUBLE_EQ(forecast_of("k1", true).strength, 75);
  EXPECT_DOUBLE_EQ(forecast_of("k2", true).strength, 1.5 * (60 + 50 + 50) / 3);
  EXPECT_DOUBLE_EQ(forecast_of("k2", true, {{"subgroup_start", "members"}}).strength,
                   1.5 * (60 + 50 + 55) / 3);
  EXPECT_DOUBLE_EQ(forecast_of("k6", true).strength, 99);
  EXPECT_DOUBLE_EQ(forecast_of("allk", true).strength, 0.5 * 99 + 0.25 * 80 + 0.25 * 75);
  EXPECT_DOUBLE_EQ(forecast_of("allk", true, {{"a2", "1"}, {"a3", "0.25"}}).strength,
                   0.25 * 99 + 0.75 * 80);
  EXPECT_DOUBLE_EQ(forecast_of("allk-ev", true).strength, (75 + 90 + 99) / 3.0);
  EXPECT_DOUBLE_EQ(forecast_of("allk-ev", false).chemistry, (75 + 90) / 2.0 - 75);
  EXPECT_DOUBLE_EQ(forecast_of("allk-ls", true).strength, 99);
  EXPECT_DOUBLE_EQ(forecast_of("allk-ls", false).strength, (3 * 30 + 90) / 2.0);
}

TEST(Variants, LeavePlayersAsThePlainSystemRatesThem) {
  for (const std::string& name : learner_names) {
    Arena plain(name);
    Arena varied(name + ":allk-ev");
    std::mt19937 random(21);
    for (int match = 0; match < 40; ++match) {
      const Game game = random_game(random);
      plain.play(game);
      varied.play(game);
    }
    for (const int each : players_from(0, 40)) EXPECT_EQ(varied.rating(each), plain.rating(each));
  }
}

// Two against three: each pair of the three enters at C(1, 1) / C(2, 1).
TEST(Variants, WeighTheLargerTeamsSubgroupsToKeepTheRatioOfSizes) {
  Arena arena("trueskill:allk", {}, "paper");
  arena.play({{{0, 1}, 1}, {{2, 3, 4}, 2}});
  const auto doubled = [](double deviation) { return std::to_string(deviation * std::sqrt(2.0)); };
  Arena pairs("trueskill",
              {{"mu", "50"},
               {"sigma", doubled(25.0 / 3)},
               {"beta", doubled(25.0 / 6)},
               {"tau", doubled(25.0 / 300)}},
              "paper");
  pairs.play({{{0}, 1}, {{1, 2, 3}, 2, {0.5, 0.5, 0.5}}});
  EXPECT_EQ(arena.subgroup_count(), 4U);
  EXPECT_NEAR(arena.subgroup({0, 1}).belief.mean, pairs.rating(0).mu, 1e-5);
  EXPECT_NEAR(arena.subgroup({2, 4}).belief.mean, pairs.rating(1).mu, 1e-5);
  EXPECT_NEAR(arena.subgroup({2, 4}).belief.variance, pairs.player(1).belief.variance, 1e-4);
}

TEST(Variants, LargeTeamsRatePairsAndThemselves) {
  Arena arena("elo:allk-ev");
  const Game game = {{players_from(0, 8), 1}, {players_from(8, 8), 2}};
  arena.play(game);
  EXPECT_EQ(arena.subgroup_count(), 2U * (28 + 1));
  // A player, a pair and the team have each gained 12.
  EXPECT_DOUBLE_EQ(arena.predict(game).teams[0].strength, 12000 + (96 + 48 + 12) / 3.0);
}

}  // namespace
}  // namespace teamskill::arena
