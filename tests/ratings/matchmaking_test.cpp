#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "ratings/matchmaking/balance.h"
#include "ratings/matchmaking/matchmake.h"

namespace teamskill {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Players with skills, and a synergy for every pair, so that no team is the sum of its parts.
class World {
 public:
  World(std::size_t players, std::uint64_t seed, double synergy = 2)
      : skills(players), seed_(seed), synergy_(synergy) {
    std::mt19937_64 random(seed);
    std::normal_distribution<double> normal(25, 5);
    for (double& skill : skills) skill = normal(random);
  }

  std::vector<TeamForecast> forecast(const Matchup& matchup) const {
    std::vector<TeamForecast> teams(matchup.size());
    for (std::size_t i = 0; i < teams.size(); ++i) teams[i].strength = strength(matchup[i]);
    for (TeamForecast& team : teams) {
      double odds = 0;
      for (const TeamForecast& other : teams)
        odds += std::exp((other.strength - team.strength) / 7);
      team.win_probability = 1 / odds;
    }
    return teams;
  }
  double imbalance_of(const Matchup& matchup) const { return imbalance(forecast(matchup)); }

  Predictor predictor() const {
    return [this](std::span<const Matchup> matchups) {
      Forecasts forecasts;
      forecasts.matches.resize(matchups.size());
      for (const Matchup& matchup : matchups) {
        std::ranges::copy(forecast(matchup), std::back_inserter(forecasts.teams));
      }
      return forecasts;
    };
  }

  std::vector<double> skills;

 private:
  double strength(const Party& team) const {
    double sum = 0;
    for (const Entrant a : team) {
      sum += a == stand_in ? 25 : skills[a];
      for (const Entrant b : team) {
        if (a >= b || b == stand_in) continue;
        sum +=
            synergy_ * std::sin(static_cast<double>(seed_ % 1000 + 131 * a * a + 71 * b * (a + b)));
      }
    }
    return sum;
  }

  std::uint64_t seed_;
  double synergy_;
};

bool keeps_whole(const Matchup& matchup, const Party& party) {
  return std::ranges::any_of(matchup, [&](const Party& team) {
    return std::ranges::all_of(party,
                               [&](Entrant one) { return std::ranges::count(team, one) == 1; });
  });
}

bool is_valid_split(const BalanceRequest& request, const Matchup& matchup) {
  std::multiset<Entrant> seated;
  for (const Party& team : matchup) seated.insert(team.begin(), team.end());
  Party everyone(request.players);
  std::iota(everyone.begin(), everyone.end(), 0);
  const auto [small, large] = std::ranges::minmax(matchup, {}, &Party::size);
  return matchup.size() == request.teams && large.size() - small.size() <= 1 &&
         std::ranges::equal(seated, everyone) &&
         std::ranges::all_of(request.parties,
                             [&](const Party& p) { return keeps_whole(matchup, p); });
}

// The imbalance of every valid split, found by trying each player in each team.
std::vector<double> brute_force(const BalanceRequest& request, const World& world) {
  std::vector<double> found;
  Matchup teams(request.teams);
  const std::function<void(Entrant)> place = [&](Entrant player) {
    if (player == request.players) {
      if (is_valid_split(request, teams)) found.push_back(world.imbalance_of(teams));
      return;
    }
    for (Party& team : teams) {
      if (team.size() * request.teams >= request.players) continue;
      team.push_back(player);
      place(player + 1);
      team.pop_back();
      if (team.empty()) break;  // The other empty teams would give the same splits.
    }
  };
  place(0);
  std::ranges::sort(found);
  return found;
}

std::vector<Party> random_parties(std::size_t players, std::size_t parties, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Party free(players);
  std::iota(free.begin(), free.end(), 0);
  std::ranges::shuffle(free, random);
  std::vector<Party> chosen;
  for (std::size_t size = 2; chosen.size() < parties && size <= free.size();
       size = 2 + random() % 2) {
    chosen.emplace_back(free.end() - static_cast<std::ptrdiff_t>(size), free.end());
    free.resize(free.size() - size);
  }
  return chosen;
}

void expect_fairest(const BalanceRequest& request, const World& world) {
  const std::vector<double> all = brute_force(request, world);
  const auto splits = balance(request, world.predictor());
  ASSERT_EQ(static_cast<bool>(splits), !all.empty());
  if (!splits) return;
  ASSERT_EQ(splits->size(), std::min(request.splits, all.size()));
  std::set<std::set<Party>> distinct;
  for (std::size_t i = 0; i < splits->size(); ++i) {
    const Matchup& split = (*splits)[i];
    EXPECT_TRUE(is_valid_split(request, split));
    EXPECT_NEAR(world.imbalance_of(split), all[i], 1e-9) << "split " << i;
    EXPECT_TRUE(distinct.emplace(split.begin(), split.end()).second);
  }
}

RC_GTEST_PROP(Balance, EqualsBruteForce, ()) {
  const auto between = [](std::size_t low, std::size_t high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
  };
  const std::size_t seed = between(0, 1'000'000);
  BalanceRequest request{.players = between(2, 10), .splits = between(1, 8)};
  request.teams = between(2, std::min<std::size_t>(request.players, 5));
  request.parties = random_parties(request.players, between(0, 3), seed);
  expect_fairest(request, World(request.players, seed));
  RC_ASSERT_FALSE(::testing::Test::HasFailure());
}

TEST(Balance, IsExactAtSixteenPlayers) {
  expect_fairest({.players = 16, .parties = random_parties(16, 1, 3)}, World(16, 3));
}

TEST(Balance, SplitsUpAPairWhoseChemistryWouldDecideTheMatch) {
  const Predictor predict = [](std::span<const Matchup> matchups) {
    Forecasts forecasts;
    forecasts.matches.resize(matchups.size());
    for (const Matchup& matchup : matchups) {
      const double chance = matchup[0] == Party{0, 1} ? 0.9 : 0.5;
      forecasts.teams.insert(forecasts.teams.end(), {{chance}, {1 - chance}});
    }
    return forecasts;
  };
  const auto splits = balance({.players = 4}, predict);
  ASSERT_EQ(splits->size(), 3);
  EXPECT_EQ(splits->back(), (Matchup{{0, 1}, {2, 3}}));
}

TEST(Balance, SearchComesCloseToTheBestAboveSixteen) {
  const BalanceRequest request{.players = 18, .parties = random_parties(18, 2, 5)};
  const World world(18, 5);
  const std::vector<double> all = brute_force(request, world);
  const auto splits = balance(request, world.predictor());
  EXPECT_LE(world.imbalance_of(splits->front()), all[all.size() / 100]);
}

TEST(Balance, SearchKeepsPartiesWholeAndRanksItsSplits) {
  for (const auto& [players, teams] : {std::pair{17U, 2U}, {24U, 6U}, {31U, 3U}, {20U, 20U}}) {
    const BalanceRequest request{players, random_parties(players, teams == 20 ? 0 : 4, 1), teams};
    const World world(players, players);
    const auto splits = balance(request, world.predictor());
    ASSERT_TRUE(splits) << players;
    for (const Matchup& split : *splits) EXPECT_TRUE(is_valid_split(request, split));
    EXPECT_TRUE(
        std::ranges::is_sorted(*splits, {}, [&](auto& s) { return world.imbalance_of(s); }));
  }
}

TEST(Balance, RefusesWhatCannotBeSplit) {
  const World world(300, 1);
  const auto message = [&](const BalanceRequest& request) {
    return balance(request, world.predictor()).error().message;
  };
  EXPECT_THAT(message({.players = 1}), HasSubstr("teams:"));
  EXPECT_THAT(message({.players = 257}), HasSubstr("at most 256"));
  EXPECT_THAT(message({.players = 4, .parties = {{0, 1, 2}}}), HasSubstr("parties:"));
  std::vector<Party> pairs;
  for (Entrant first = 0; first < 18; first += 2) pairs.push_back({first, first + 1});
  EXPECT_THAT(message({.players = 18, .parties = pairs}), HasSubstr("parties:"));
}

std::vector<Ticket> tickets_of(const std::vector<std::size_t>& sizes, double waited_seconds) {
  std::vector<Ticket> tickets;
  Entrant next = 0;
  for (const std::size_t size : sizes) {
    Party& players = tickets.emplace_back(Ticket{Party(size), waited_seconds}).players;
    for (Entrant& player : players) player = next++;
  }
  return tickets;
}

RC_GTEST_PROP(Matchmake, UsesEachTicketOnceAndWhole, (std::uint32_t seed)) {
  std::mt19937_64 random(seed);
  const MatchmakingRules rules{.teams = 2 + random() % 3, .team_size = 1 + random() % 5};
  std::vector<std::size_t> sizes(random() % 40);
  for (std::size_t& size : sizes) size = 1 + random() % rules.team_size;
  std::vector<Ticket> tickets = tickets_of(sizes, 0);
  for (Ticket& ticket : tickets) ticket.waited_seconds = static_cast<double>(random() % 70);

  const auto result = matchmake(tickets, rules, World(200, seed).predictor());
  std::multiset<std::uint32_t> used(result->waiting.begin(), result->waiting.end());
  for (const FormedMatch& match : result->matches) {
    RC_ASSERT(match.matchup.size() == rules.teams);
    for (const Party& team : match.matchup) RC_ASSERT(team.size() == rules.team_size);
    std::size_t players = 0;
    for (const std::uint32_t ticket : match.tickets) {
      RC_ASSERT(keeps_whole(match.matchup, tickets[ticket].players));
      players += tickets[ticket].players.size();
      used.insert(ticket);
    }
    RC_ASSERT(players == rules.teams * rules.team_size);
  }
  RC_ASSERT(used.size() == tickets.size());
  for (std::uint32_t ticket = 0; ticket < tickets.size(); ++ticket)
    RC_ASSERT(used.contains(ticket));
}

TEST(Matchmake, AnUnevenMatchWaitsUntilItsTicketsHaveWaited) {
  World world(2, 1);
  world.skills = {20, 30};  // 81 against 19, which is accepted after 31 seconds.
  const auto matches_after = [&](double seconds) {
    return matchmake(tickets_of({1, 1}, seconds), {.team_size = 1}, world.predictor())
        ->matches.size();
  };
  EXPECT_EQ(matches_after(0), 0);
  EXPECT_EQ(matches_after(30), 0);
  EXPECT_EQ(matches_after(32), 1);
}

TEST(Matchmake, TheLongestWaitChoosesFirst) {
  World world(3, 1);
  world.skills = {25, 26, 50};
  std::vector<Ticket> tickets = tickets_of({1, 1, 1}, 1);
  tickets[2].waited_seconds = 90;
  const auto result = matchmake(tickets, {.team_size = 1}, world.predictor());
  EXPECT_THAT(result->matches.at(0).tickets, ElementsAre(1, 2));
  EXPECT_THAT(result->waiting, ElementsAre(0));
}

TEST(Matchmake, SavesALonePlayerForTheTeamThatNeedsOne) {
  World world(8, 1, 0);
  world.skills = {25, 25, 40, 40, 40, 40, 40, 40};
  const auto result = matchmake(tickets_of({1, 1, 3, 3}, 0), {}, world.predictor());
  EXPECT_EQ(result->matches.size(), 1);
}

// Twelve players join each second, and the queue is offered to the matchmaker once a second.
TEST(Matchmake, GivesCloserMatchesThanArrivalOrderAndLeavesNobodyWaitingLong) {
  constexpr Entrant players = 1200;
  const World everyone(players, 11, 0);
  double in_arrival_order = 0;
  for (Entrant i = 0; i < players; i += 8) {
    const Matchup matchup{{i, i + 1, i + 2, i + 3}, {i + 4, i + 5, i + 6, i + 7}};
    in_arrival_order += everyone.imbalance_of(matchup) / (players / 8.0);
  }

  World waiting(0, 11, 0);
  std::vector<double> waits;
  std::vector<double> imbalances;
  for (Entrant next = 0; next < players;) {
    for (int i = 0; i < 12; ++i) waiting.skills.push_back(everyone.skills[next++]);
    waits.resize(waiting.skills.size());
    std::vector<Ticket> tickets = tickets_of(std::vector<std::size_t>(waits.size(), 1), 0);
    for (std::size_t i = 0; i < waits.size(); ++i) tickets[i].waited_seconds = waits[i];
    const auto result = matchmake(tickets, {}, waiting.predictor());
    for (const FormedMatch& match : result->matches) {
      imbalances.push_back(waiting.imbalance_of(match.matchup));
    }
    const std::vector<double> skills = std::exchange(waiting.skills, {});
    waits.clear();
    for (const std::uint32_t ticket : result->waiting) {
      waiting.skills.push_back(skills[ticket]);
      waits.push_back(tickets[ticket].waited_seconds + 1);
      ASSERT_LE(waits.back(), 5);
    }
  }
  const double matched =
      std::reduce(imbalances.begin(), imbalances.end()) / static_cast<double>(imbalances.size());
  RecordProperty("arrival_order", std::to_string(in_arrival_order));
  RecordProperty("matchmake", std::to_string(matched));
  EXPECT_GE(imbalances.size(), players / 8 - 1);
  EXPECT_LT(matched, in_arrival_order / 5);
}

}  // namespace
}  // namespace teamskill
