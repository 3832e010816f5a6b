// What must hold for every model and variant.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/ratings/arena.h"
#include "tests/ratings/simd_targets.h"

namespace teamskill::arena {
namespace {

class EveryModel : public testing::TestWithParam<std::string> {};

void append(std::vector<double>& to, const std::vector<double>& numbers) {
  to.insert(to.end(), numbers.begin(), numbers.end());
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}

void expect_sound(const Forecast& forecast) {
  for (const double number : numbers_of(forecast)) ASSERT_TRUE(std::isfinite(number));
  double total = forecast.teams.size() == 2 ? forecast.match.draw_probability : 0;
  std::vector<double> shares = {total, forecast.match.quality, forecast.match.first_outperforms};
  for (const TeamForecast& team : forecast.teams) {
    total += team.win_probability;
    shares.push_back(team.win_probability);
  }
  EXPECT_NEAR(total, 1, 1e-12);
  for (const double share : shares) EXPECT_TRUE(share >= 0 && share <= 1) << share;
}

void expect_sound(Arena& arena) {
  const std::vector<double> state = arena.state();
  for (std::size_t at = 0; at < state.size(); at += 2) {
    ASSERT_TRUE(std::isfinite(state[at]) && std::isfinite(state[at + 1]) && state[at + 1] >= 0)
        << state[at] << " " << state[at + 1];
  }
}

// Rounds of disjoint matches, rated `block_size` at a time. Returns every number that came out.
std::vector<double> play_rounds(const std::string& model, std::size_t block_size) {
  Arena arena(model);
  std::mt19937 random(11);
  std::vector<double> numbers;
  for (int round = 0; round < 3; ++round) {
    arena.now = ms_per_day * 9 * round;
    std::vector<Game> games(70);
    std::ranges::generate(games,
                          [&, first = 0]() mutable { return random_game(random, first += 40); });
    for (std::span<const Game> rest = games; !rest.empty();) {
      const std::size_t count = std::min(block_size, rest.size());
      for (const Forecast& each : arena.play_block(rest.first(count)))
        append(numbers, numbers_of(each));
      rest = rest.subspan(count);
    }
    arena.model().end_epoch();
  }
  append(numbers, arena.state());
  return numbers;
}

TEST_P(EveryModel, HasTheSameBitsInAnyBlockOnAnyTarget) {
  const std::vector<double> one_by_one = play_rounds(GetParam(), 1);
  EXPECT_TRUE(same_bits(play_rounds(GetParam(), 3), one_by_one));
  for_each_simd_target([&] { EXPECT_TRUE(same_bits(play_rounds(GetParam(), 70), one_by_one)); });
}

TEST_P(EveryModel, ForecastsAreSoundAndBlindToTheResult) {
  Arena arena(GetParam());
  std::mt19937 random(12);
  for (int match = 0; match < 200; ++match) {
    SCOPED_TRACE(match);
    arena.now = match * ms_per_day;
    const Game game = random_game(random);
    Game unplayed = game;
    for (Side& side : unplayed) side.rank = 0;
    const Forecast before = arena.predict(unplayed);
    EXPECT_EQ(numbers_of(arena.play(game)), numbers_of(before));
    expect_sound(before);
    if (match % 16 == 0) arena.model().end_epoch();
  }
  expect_sound(arena);
}

TEST_P(EveryModel, ListingOrderHasNoEffect) {
  Arena listed(GetParam());
  Arena reversed(GetParam());
  std::mt19937 random(13);
  for (int match = 0; match < 100; ++match) {
    Game game = random_game(random);
    const Forecast first = listed.play(game);
    std::ranges::reverse(game);
    for (Side& side : game) {
      std::ranges::reverse(side.players);
      std::ranges::reverse(side.weights);
    }
    const Forecast second = reversed.play(game);
    ASSERT_NEAR(first.teams.front().win_probability, second.teams.back().win_probability, 1e-7)
        << match;
    ASSERT_NEAR(first.match.quality, second.match.quality, 1e-7) << match;
  }
  const std::vector<double> want = listed.state();
  const std::vector<double> got = reversed.state();
  for (std::size_t at = 0; at < want.size(); ++at) {
    ASSERT_NEAR(got[at], want[at], 1e-7 * std::max(1.0, std::abs(want[at])));
  }
}

TEST_P(EveryModel, AmongEqualsABetterPlaceNeverGetsLessAndTiesEndEqual) {
  const bool pays_ties_less = GetParam().starts_with("weng-lin");
  std::mt19937 random(14);
  for (int trial = 0; trial < 40; ++trial) {
    Arena arena(GetParam());
    const int size = 1 + trial % 3;
    Game game(2 + random() % 9);
    int first = 0;
    for (Side& side : game) {
      const auto rank = static_cast<double>(random() % (trial % 2 == 0 ? 4 : 100'000));
      side = {players_from(first += size, size), rank};
    }
    arena.play(game);
    for (const Side& a : game) {
      for (const Side& b : game) {
        const Rating better = arena.rating(a.players[0]);
        const Rating worse = arena.rating(b.players[0]);
        if (a.rank == b.rank) {
          EXPECT_EQ(better, worse) << trial;
        } else if (a.rank < b.rank && !(pays_ties_less && trial % 2 == 0)) {
          EXPECT_GT(better.mu, worse.mu) << trial;
        }
      }
    }
  }
}

TEST_P(EveryModel, PartialPlayTakesItsShare) {
  Arena arena(GetParam());
  const double start = arena.rating(0).mu;
  arena.play({{{0, 1}, 1, {1, 0.5}}, {{2, 3}, 2}});
  const double share = (arena.rating(1).mu - start) / (arena.rating(0).mu - start);
  EXPECT_NEAR(share, 0.5, 0.02);

  arena.play({{{4, 5}, 1, {1, 0}}, {{6}, 2}});
  EXPECT_GT(arena.rating(4).mu, start);
  EXPECT_EQ(arena.rating(5).mu, start);
}

TEST_P(EveryModel, HugeTeamsAreRated) {
  Arena arena(GetParam());
  for (int match = 0; match < 2; ++match) {
    expect_sound(arena.play({{players_from(0, 100), 1}, {players_from(100, 100), 2}}));
  }
  expect_sound(arena);
  EXPECT_GT(arena.rating(99).mu, arena.rating(100).mu);
}

TEST_P(EveryModel, ExtremeRatingsAndWeightsStayFinite) {
  constexpr std::array means = {-1e12, -3000.0, 0.0, 25.0, 1e5, 1e12};
  constexpr std::array deviations = {0.0, 1e-9, 1.0, 350.0, 1e12};
  constexpr std::array weights = {5e-324, 1e-160, 1e-6, 1.0};
  std::mt19937 random(15);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    Arena arena(GetParam());
    Game game = random_game(random);
    for (Side& side : game) {
      for (const int player : side.players) {
        arena.set(player,
                  {means[random() % means.size()], deviations[random() % deviations.size()]});
      }
      const double scale = weights[random() % weights.size()];
      for (double& weight : side.weights) weight *= scale;
    }
    for (const TimeMs time : {TimeMs{0}, 3'000'000 * ms_per_day}) {
      arena.now = time;
      expect_sound(arena.play(game));
    }
    expect_sound(arena);
  }
}

// The most extreme power of ten that the model accepts for the key, going up or down.
std::string furthest_value(const std::string& model, const Parameter& parameter, int direction) {
  for (int power = 12 * direction; power != -12 * direction; power -= direction) {
    std::string value = fmt::format("1e{}", power);
    if (make_model({.name = model, .preset = "", .settings = {{parameter.key, value}}}))
      return value;
  }
  return parameter.value;
}

TEST_P(EveryModel, ExtremeSettingsStayFinite) {
  std::mt19937 random(16);
  std::map<std::string, std::array<std::string, 3>> choices;
  for (const Parameter& parameter : Arena(GetParam()).model().parameters()) {
    choices[parameter.key] = {furthest_value(GetParam(), parameter, -1), parameter.value,
                              furthest_value(GetParam(), parameter, 1)};
  }
  for (int trial = 0; trial < 20; ++trial) {
    std::map<std::string, std::string> settings;
    for (const auto& [key, values] : choices) settings[key] = values[random() % values.size()];
    SCOPED_TRACE(testing::PrintToString(settings));
    Arena arena(GetParam(), settings);
    for (int match = 0; match < 15; ++match) {
      arena.now = match * ms_per_day;
      expect_sound(arena.play(random_game(random)));
      arena.model().end_epoch();
    }
    expect_sound(arena);
  }
}

TEST_P(EveryModel, ParametersAndLearnedStateRebuildTheModel) {
  Arena original(GetParam());
  std::mt19937 random(17);
  for (int match = 0; match < 50; ++match) {
    original.play(random_game(random, 100));
    if (match == 30) original.model().end_epoch();
  }
  std::map<std::string, std::string> settings;
  for (const Parameter& each : original.model().parameters()) settings[each.key] = each.value;
  Arena rebuilt(original.model().traits().name, settings);
  ASSERT_TRUE(rebuilt.model().restore(original.model().learned()));
  for (int match = 0; match < 10; ++match) {
    const Game game = random_game(random);
    EXPECT_EQ(numbers_of(rebuilt.play(game)), numbers_of(original.play(game)));
    original.model().end_epoch();
    rebuilt.model().end_epoch();
  }
  EXPECT_FALSE(rebuilt.model().restore(original.model().learned() + "?"));
}

std::string test_name(const testing::TestParamInfo<std::string>& model) {
  std::string name = model.param;
  std::ranges::replace_if(name, [](char letter) { return letter == ':' || letter == '-'; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Models, EveryModel, testing::ValuesIn(model_names()), test_name);

// Long runs, where the variants add nothing because everyone plays alone.
class EverySoloModel : public testing::TestWithParam<std::string> {};

Game duel(bool first_wins) { return {{{0}, first_wins ? 1.0 : 2.0}, {{1}, 1.5}}; }

TEST_P(EverySoloModel, FreeForAllsOfAnySizeAreOrderedByFinish) {
  for (const int count : {100, 1000, 10'000}) {
    Arena arena(GetParam());
    expect_sound(arena.play(free_for_all(count)));
    expect_sound(arena);
    for (int player = 1; player < count; ++player) {
      ASSERT_GT(arena.rating(player - 1).mu, arena.rating(player).mu) << player << " of " << count;
    }
  }
}

TEST_P(EverySoloModel, ThreeTiedBehindTheWinnerEndEqualInEveryListingOrder) {
  std::array order = {0, 1, 2, 3};
  std::vector<Rating> tied;
  do {
    Arena arena(GetParam());
    Game game;
    for (const int player : order) game.push_back({{player}, player == 0 ? 1.0 : 2.0});
    arena.play(game);
    tied.insert(tied.end(), {arena.rating(1), arena.rating(2), arena.rating(3)});
  } while (std::ranges::next_permutation(order).found);
  for (const Rating rating : tied) {
    EXPECT_DOUBLE_EQ(rating.mu, tied[0].mu);
    EXPECT_DOUBLE_EQ(rating.sigma, tied[0].sigma);
  }
}

TEST_P(EverySoloModel, AVeteranWhoImprovesStillClimbs) {
  Arena arena(GetParam());
  for (int match = 0; match < 2200; ++match) {
    arena.play(duel(match < 2000 ? match % 2 == 0 : match % 5 != 0));
    if (match % 100 == 0) arena.model().end_epoch();
  }
  EXPECT_GT(arena.predict(duel(true)).match.first_outperforms, 0.7);
}

TEST_P(EverySoloModel, AMillionCoinFlipsLeaveRatingsNearTheStart) {
  Arena arena(GetParam());
  const Rating start = arena.rating(0);
  std::mt19937 random(18);
  arena.play_duels(1'000'000, [&] {
    for (const int player : {0, 1}) {
      const Rating rating = arena.rating(player);
      if (std::abs(rating.mu - start.mu) < 0.4 * start.mu && rating.sigma <= start.sigma) continue;
      throw std::runtime_error(testing::PrintToString(rating) + " has strayed");
    }
    return random() % 2 == 0;
  });
  EXPECT_NEAR(arena.rating(0).mu, start.mu, 0.15 * start.mu);
  // Chemistry learns that these results are all luck, and so stays less sure.
  EXPECT_LE(arena.rating(0).sigma, start.sigma * (GetParam() == "chemistry" ? 0.6 : 1.0 / 3));
}

std::vector<std::string> plain_model_names() {
  std::vector<std::string> names = model_names();
  std::erase_if(names, [](const std::string& name) { return name.contains(':'); });
  return names;
}

INSTANTIATE_TEST_SUITE_P(Models, EverySoloModel, testing::ValuesIn(plain_model_names()), test_name);

}  // namespace
}  // namespace teamskill::arena
