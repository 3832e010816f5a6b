// Agreement with other implementations; see tests/fixtures/vectors/README.md.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "ratings/learners/glicko_update.h"
#include "ratings/learners/logistic_scale.h"
#include "ratings/math/functions.h"
#include "ratings/math/ranking.h"
#include "tests/ratings/arena.h"

namespace teamskill::arena {
namespace {

using Json = nlohmann::json;

void expect_close(double got, double want) {
  EXPECT_NEAR(got, want, 1e-9 * std::max(1.0, std::abs(want)));
}

void expect_close(Rating got, Rating want) {
  expect_close(got.mu, want.mu);
  expect_close(got.sigma, want.sigma);
}

Rating rating_of(const Json& player) {
  if (player.contains("mu")) return {player["mu"], player["sigma"]};
  return {player["rating"], player["deviation"]};
}

Rating rating_of(Belief belief) { return {belief.mean, std::sqrt(belief.variance)}; }

std::map<std::string, std::string> settings_of(const Json& vector) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : vector["params"].items()) {
    settings[key] = fmt::format("{}", value.get<double>());
  }
  return settings;
}

Game seat_players(const Json& vector, Arena& arena) {
  Game game;
  int number = 0;
  for (const Json& team : vector["teams"]) {
    Side& side = game.emplace_back(Side{{}, team["rank"]});
    for (const Json& player : team["players"]) {
      arena.set(number, rating_of(player));
      side.players.push_back(number++);
      side.weights.push_back(player.value("weight", 1.0));
    }
  }
  return game;
}

void expect_ratings_after(const Json& vector, Arena& arena) {
  int number = 0;
  for (const Json& team : vector["after"]) {
    for (const Json& player : team) expect_close(arena.rating(number++), rating_of(player));
  }
}

// The model reorders tied teams, so cases where that matters go straight to its kernel.
void rate_as_listed(const Json& params, const Game& game, Arena& arena) {
  const double noise = std::pow(params["beta"].get<double>(), 2);
  const double drift = std::pow(params["tau"].get<double>(), 2);
  const double quantile = math::normal_quantile((params["draw_probability"].get<double>() + 1) / 2);
  std::vector<math::Performance> teams;
  for (const Side& side : game) {
    math::Performance& team = teams.emplace_back(math::Performance{.rank = side.rank});
    for (std::size_t seat = 0; seat < side.players.size(); ++seat) {
      const Belief belief = arena.player(side.players[seat]).belief;
      const double weight = side.weights[seat];
      team.mean += weight * belief.mean;
      team.variance += weight * weight * (belief.variance + drift);
      team.noise += weight * weight * noise;
      team.margin_square += quantile * quantile * noise;
    }
  }
  const auto size = static_cast<std::uint32_t>(teams.size());
  std::vector<math::Correction> corrections(size);
  math::rank_corrections({teams, {&size, 1}}, corrections, math::Ties::as_listed);
  for (std::size_t team = 0; team < size; ++team) {
    for (std::size_t seat = 0; seat < game[team].players.size(); ++seat) {
      Belief& belief = arena.player(game[team].players[seat]).belief;
      Member member{.belief = belief};
      update_gaussian(member, drift, game[team].weights[seat], corrections[team], 0);
      belief = member.belief;
    }
  }
}

void check_trueskill(const Json& vector) {
  Arena arena("trueskill", settings_of(vector));
  const Game game = seat_players(vector, arena);
  const double quality = vector["quality"];
  EXPECT_NEAR(arena.predict(game).match.quality, quality, 1e-9 * quality + 1e-300);

  std::set<double> ranks;
  for (const Side& side : game) ranks.insert(side.rank);
  if (game.size() > 2 && ranks.size() < game.size()) {
    rate_as_listed(vector["params"], game, arena);
  } else {
    arena.play(game);
  }
  expect_ratings_after(vector, arena);
}

void check_weng_lin(const Json& vector) {
  Arena arena("weng-lin", settings_of(vector));
  const Game game = seat_players(vector, arena);
  // OpenSkill's figure is a team's share of the wins expected in a round robin.
  const auto pairings = static_cast<double>(game.size() * (game.size() - 1)) / 2;
  for (std::size_t team = 0; team < game.size(); ++team) {
    double wins = 0;
    for (const Side& other : game) {
      if (&other != &game[team])
        wins += arena.predict({game[team], other}).teams[0].win_probability;
    }
    expect_close(wins / pairings, vector["win_probability"][team]);
  }
  arena.play(game);
  expect_ratings_after(vector, arena);
}

// The models make each match a period, so periods of several games go straight to their updates.
void check_glicko_period(const Json& vector) {
  const bool second = vector["player"].contains("volatility");
  const double noise = logistic_noise(second ? glicko2_scale : elo_scale);
  const auto performance = [&](Rating rating, double rank) {
    return math::Performance{rating.mu, rating.sigma * rating.sigma, noise, 0, rank};
  };
  const Rating before = rating_of(vector["player"]);
  math::Correction games;
  for (const Json& game : vector["games"]) {
    const std::array teams = {performance(before, 0.5),
                              performance(rating_of(game["opponent"]), game["score"])};
    const std::uint32_t size = 2;
    std::array<math::Correction, 2> steps;
    GlickoFamily::correct({teams, {&size, 1}}, steps);
    games = {games.mean_step + steps[0].mean_step, games.variance_step + steps[0].variance_step};
  }
  Member member{.belief = {before.mu, before.sigma * before.sigma}};
  if (second) {
    member.extra = vector["player"]["volatility"];
    member.extra = next_volatility(member, games, vector["params"]["tau"]);
    member.belief.variance += period_variance(member);
    expect_close(member.extra, vector["after"]["volatility"]);
  }
  expect_close(rating_of(glicko_update(member.belief, 1, games)), rating_of(vector["after"]));
}

void check_glicko(const Json& vector) {
  check_glicko_period(vector);
  if (vector["games"].size() > 1) return;

  const bool second = vector["player"].contains("volatility");
  auto settings = settings_of(vector);
  if (second) settings.insert({{"sigma", "1000"}, {"volatility_max", "10"}});  // No caps.
  Arena arena(second ? "glicko2" : "glicko", settings);
  const std::array before = {vector["player"], vector["games"][0]["opponent"]};
  const std::array after = {vector["after"], vector["opponent_after"]};
  for (const int player : {0, 1}) {
    arena.set(player, rating_of(before[player]));
    if (second) arena.player(player).extra<double>() = before[player]["volatility"];
  }
  const Forecast forecast = arena.play({{{0}, 0.5}, {{1}, vector["games"][0]["score"]}});
  expect_close(forecast.match.first_outperforms, vector["expected"]);
  for (const int player : {0, 1}) {
    expect_close(arena.rating(player), rating_of(after[player]));
    if (second) expect_close(arena.player(player).extra<double>(), after[player]["volatility"]);
  }
}

class Vectors : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == TEAMSKILL_SHARED_DIR && !std::filesystem::exists(GetParam() + "/vectors")) {
      GTEST_SKIP() << "the full set of vectors is not here";
    }
  }

  static void check_each(const std::string& file, void (*check)(const Json&)) {
    std::ifstream lines(GetParam() + "/vectors/" + file);
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      const Json vector = Json::parse(line);
      SCOPED_TRACE(vector["case"].get<std::string>());
      check(vector);
    }
    EXPECT_GT(count, 5);
  }
};

TEST_P(Vectors, TrueSkill) { check_each("trueskill.jsonl", check_trueskill); }
TEST_P(Vectors, Glicko) { check_each("glicko.jsonl", check_glicko); }
TEST_P(Vectors, Glicko2) { check_each("glicko2.jsonl", check_glicko); }
TEST_P(Vectors, WengLin) { check_each("weng_lin.jsonl", check_weng_lin); }

INSTANTIATE_TEST_SUITE_P(Selection, Vectors, testing::Values(TEAMSKILL_FIXTURES_DIR));
INSTANTIATE_TEST_SUITE_P(Full, Vectors, testing::Values(TEAMSKILL_SHARED_DIR));

}  // namespace
}  // namespace teamskill::arena
