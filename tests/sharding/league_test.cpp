#include "sharding/league.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace teamskill {
namespace {

using testing::HasSubstr;

constexpr int player_count = 30;

std::string name_of(int player) { return "p" + std::to_string(player); }

std::vector<Game> random_games(std::size_t count) {
  std::mt19937 random(5);
  std::vector<std::string> names(player_count);
  std::ranges::generate(names, [player = 0]() mutable { return name_of(player++); });
  std::vector<Game> games(count);
  TimeMs time = 0;
  for (Game& game : games) {
    std::ranges::shuffle(names, random);
    game.time = time += ms_per_day / 4;
    game.mode = random() % 2 == 0 ? "duel" : "siege";
    game.teams.resize(2 + random() % 2);
    auto next = names.begin();
    for (GameTeam& team : game.teams) {
      team.players.assign(next, next + 3);
      team.rank = static_cast<double>(random() % 4);
      team.score = 10 - team.rank;
      next += 3;
    }
  }
  return games;
}

void expect_same_skills(const League& league, const League& other) {
  for (int player = 0; player < player_count; ++player) {
    const Skill skill = league.skill(name_of(player));
    EXPECT_GT(skill.matches, 0U);
    EXPECT_EQ(skill.mu, other.skill(name_of(player)).mu);
    EXPECT_EQ(skill.sigma, other.skill(name_of(player)).sigma);
  }
}

TEST(League, RatesTheTextbookDuel) {
  auto league = League::create({.name = "trueskill"});
  ASSERT_TRUE(
      league->rate({.teams = {{.players = {"zoe"}, .rank = 1}, {.players = {"al"}, .rank = 2}}}));

  EXPECT_NEAR(league->skill("zoe").mu, 29.396, 1e-3);
  EXPECT_NEAR(league->skill("zoe").sigma, 7.171, 1e-3);
  EXPECT_EQ(league->skill("stranger").mu, 25);
  EXPECT_EQ(league->skill("stranger").matches, 0U);
  const auto odds = league->predict({.teams = {{.players = {"zoe"}}, {.players = {"al"}}}});
  EXPECT_GT(odds->win_probabilities[0], 0.7);
  EXPECT_LT(odds->win_probabilities[1], 0.3);
}

TEST(League, ListingOrderBatchingAndWorkersChangeNothing) {
  std::vector<Game> games = random_games(1100);
  auto at_once = League::create({}, 2);
  ASSERT_TRUE(at_once->rate(games));

  auto one_by_one = League::create();
  for (Game& game : games) {
    std::ranges::reverse(game.teams);
    for (GameTeam& team : game.teams) std::ranges::reverse(team.players);
    ASSERT_TRUE(one_by_one->rate(game));
  }
  expect_same_skills(*at_once, *one_by_one);
}

TEST(League, CarriesOnExactlyFromWhatItSaved) {
  const std::vector<Game> games = random_games(300);
  auto league = League::create();
  ASSERT_TRUE(league->rate(std::span(games).first(170)));
  auto loaded = League::load(league->save());
  ASSERT_TRUE(loaded);

  ASSERT_TRUE(league->rate(std::span(games).subspan(170)));
  ASSERT_TRUE(loaded->rate(std::span(games).subspan(170)));
  expect_same_skills(*league, *loaded);
}

TEST(League, RefusesDamagedBytesAndAnotherModel) {
  auto league = League::create();
  ASSERT_TRUE(league->rate(random_games(5)));
  std::string saved = league->save();

  EXPECT_FALSE(League::load(saved, {.name = "elo"}));
  EXPECT_FALSE(League::load(""));
  saved[saved.size() / 2] ^= 1;
  EXPECT_THAT(League::load(saved).error().message, HasSubstr("damaged"));
}

TEST(League, OneInvalidGameRatesNone) {
  const std::vector<std::pair<GameTeam, std::string>> faults{
      {{.players = {}}, "no players"},
      {{.players = {""}}, "empty"},
      {{.players = {"ana"}}, "twice"},
      {{.players = {std::string(id_bytes_max + 1, 'x')}}, "limits"},
      {{.players = {"bo"}, .rank = std::nan("")}, "finite"}};
  auto league = League::create();
  for (const auto& [team, complaint] : faults) {
    const std::vector<Game> games{{.teams = {{.players = {"ana"}}, {.players = {"cy"}}}},
                                  {.teams = {{.players = {"ana"}}, team}}};
    EXPECT_THAT(league->rate(games).error().message,
                testing::AllOf(HasSubstr("games[1]"), HasSubstr(complaint)));
  }
  EXPECT_FALSE(league->predict({.teams = {{.players = {"ana"}}}}));
  EXPECT_EQ(league->skill("ana").matches, 0U);
}

}  // namespace
}  // namespace teamskill
