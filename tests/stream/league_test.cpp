// The library's front door checks and orders games itself, so it is held to the decoder's bits.
#include "sharding/league.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/stream/service/machine.h"

namespace teamskill {
namespace {

Game random_game(std::mt19937& random, TimeMs time) {
  std::vector<std::string> names;
  names.reserve(30);
  for (int number = 0; number < 30; ++number) {
    names.push_back((number % 3 == 0 ? "é-a-name-of-over-sixteen-bytes-" : "p") +
                    std::to_string(number));
  }
  std::ranges::shuffle(names, random);
  Game game{.teams = {}, .time = random() % 4 == 0 ? no_time : time};
  game.mode = random() % 2 == 0 ? "" : "mode" + std::to_string(random() % 3);
  game.teams.resize(2 + random() % 3);
  for (GameTeam& team : game.teams) {
    for (std::size_t size = 1 + random() % 5; team.players.size() < size; names.pop_back()) {
      team.players.push_back(names.back());
    }
    team.rank = static_cast<double>(random() % 3);
    if (random() % 5 != 0) team.score = 10 - team.rank;
    if (random() % 2 == 0) team.side = "side" + std::to_string(random() % 4);
  }
  return game;
}

std::string event_of(const Game& game) {
  nlohmann::json event;
  if (game.time != no_time) event["time"] = game.time;
  if (!game.mode.empty()) event["mode"] = game.mode;
  for (const GameTeam& team : game.teams) {
    event["teams"] += {{"players", team.players}, {"rank", team.rank}, {"score", team.score}};
    if (!team.side.empty()) event["teams"].back()["side"] = team.side;
  }
  return event.dump();
}

TEST(League, HasTheBitsThatTheSameEventsGive) {
  std::mt19937 random(1);
  std::vector<Game> games;
  std::vector<std::string> events;
  for (TimeMs day = 20'000; day < 20'400; ++day) {
    events.push_back(event_of(games.emplace_back(random_game(random, day * ms_per_day))));
  }
  for (const char* model : {"chemistry", "trueskill:allk-ev", "glicko2", "weng-lin"}) {
    Result<League> league = League::create({.name = model});
    ASSERT_TRUE(league->rate(games));
    const Tables expected = rate_plainly(test_settings(model).pool, events);
    ASSERT_EQ(expected.players.size(), 30);
    for (const auto& [name, text] : expected.players) {
      const auto record = nlohmann::json::parse(text);
      EXPECT_EQ(league->skill(name).mu, record["mu"].get<double>()) << model;
      EXPECT_EQ(league->skill(name).sigma, record["sigma"].get<double>()) << model;
    }
  }
}

TEST(League, TakesTimesAsFarApartAsTheyCanBe) {
  Result<League> league = League::create({.name = "glicko"});
  for (const TimeMs time : {no_time + 1, std::numeric_limits<TimeMs>::max()}) {
    ASSERT_TRUE(league->rate(Game{{{{"a"}, 1}, {{"b"}, 2}}, time}));
  }
  EXPECT_GT(league->skill("a").sigma, 280) << "all that the first game taught has faded";
}

}  // namespace
}  // namespace teamskill
