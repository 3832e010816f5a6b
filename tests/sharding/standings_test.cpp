#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>

#include "sharding/standings_index.h"
#include "tests/sharding/random_matches.h"
#include "tests/sharding/serial_ladder.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using Table = std::vector<std::pair<double, std::string>>;  // Negated rating, then name.

// The order of the names is not that of the numbers.
std::shared_ptr<Roster> scrambled_roster(PlayerNumber players) {
  auto roster = std::make_shared<Roster>();
  for (PlayerNumber player = 0; player < players; ++player) {
    roster->enroll("p" + std::to_string(player * 7919 % 10'007) +
                   std::string(player / 10'007, '+'));
  }
  return roster;
}

struct Club {
  Club(const std::string& model, PlayerNumber players, const SubgroupBudget& budget = {})
      : ladder(model_named(model), budget), roster(scrambled_roster(players)) {
    index.reset(now());
  }

  CommittedLadder now() { return {ladder.snapshot(), roster, ladder.totals().seq, 0}; }

  void play(const MatchList& list) {
    ladder.rate(list, Detail::full, rated, *workers);
    index.add(list, rated, now());
  }

  Table sorted_afresh(LabelNumber mode) {
    Table table;
    ladder.snapshot()->for_each_player([&](PlayerNumber player, const PlayerState& row) {
      const auto rating = leaderboard_rating(ladder.model(), row, mode, index.min_matches());
      if (rating && !roster->name(player).empty())
        table.emplace_back(-*rating, roster->name(player));
    });
    std::ranges::sort(table);
    return table;
  }

  Table indexed(LabelNumber mode) {
    const auto standings = index.standings(mode, 60s);
    EXPECT_EQ(standings->seq, ladder.totals().seq);
    Table table;
    for (const RankedPlayer standing : *standings->leaderboards.at(mode).standings) {
      table.emplace_back(-standing.rating, roster->name(standing.player));
    }
    return table;
  }

  Ladder ladder;
  std::shared_ptr<Roster> roster;
  std::unique_ptr<Workers> workers = make_workers(1);
  Rated rated;
  StandingsIndex index{2};
};

// Elo leaves many players level, and the default model has a skill for each mode.
TEST(StandingsIndex, EqualsAFreshSortAfterEveryBatch) {
  for (const char* model : {"elo", "chemistry"}) {
    Club club(model, 300);
    const MatchList all = random_matches({.matches = 600, .players = 300, .oddities = true});
    for (std::size_t first = 0; first < all.matches.size(); first += 20) {
      club.play(slice(all, first, 20));
      ASSERT_EQ(club.indexed(overall), club.sorted_afresh(overall)) << model << " at " << first;
      if (first >= 200) {
        ASSERT_EQ(club.indexed(1), club.sorted_afresh(1)) << model << " at " << first;
      }
    }
    EXPECT_GT(club.indexed(overall).size(), 250);
    EXPECT_EQ(club.indexed(1).empty(), model == std::string("elo"));
  }
}

TEST(StandingsIndex, KeepsTheRowsOfExactlyTheLeadersOfALargePool) {
  constexpr PlayerNumber players = 3 * leader_rows_max;
  for (const char* model : {"elo", "trueskill"}) {
    Club club(model, players);
    const MatchList all = random_matches({.matches = 30'000, .players = players});
    for (std::size_t first = 0; first < all.matches.size(); first += 5000) {
      club.play(slice(all, first, 5000));
      std::shared_ptr<const LadderStandings> standings;
      do {
        standings = club.index.standings(overall, 60s);
        std::this_thread::yield();
      } while (standings->seq < club.ladder.totals().seq);

      ASSERT_EQ(club.indexed(overall), club.sorted_afresh(overall)) << model << " at " << first;
      const auto& [order, leaders] = standings->leaderboards.at(overall);
      ASSERT_EQ(leaders.size(), std::min(order->size(), leader_rows_max));
      const auto snapshot = club.ladder.snapshot();
      for (std::size_t place = 0; place < leaders.size(); ++place) {
        const PlayerNumber player = (*order)[place].player;
        const PlayerState row = snapshot->players({&player, 1})[0];
        ASSERT_EQ(std::pair(leaders[place].seq, leaders[place].belief.mean),
                  std::pair(row.seq, row.belief.mean));
      }
    }
  }
}

TEST(StandingsIndex, ListsAPlayerOnceTheyHaveEnoughMatchesAndTiesByName) {
  Club club("elo", 4);  // Named p0, p7919, p5831 and p3743.
  MatchList list;
  add_match(list, {{1, 2}, {0, 3}}, 1);
  add_match(list, {{1, 2}, {0, 3}}, 2);
  club.play(slice(list, 0, 1));
  EXPECT_TRUE(club.indexed(overall).empty());
  club.play(slice(list, 1, 1));

  const Table table = club.indexed(overall);
  const auto board = club.index.standings(overall, 60s)->leaderboards.at(overall).standings;
  const std::vector<std::string> names{"p5831", "p7919", "p0", "p3743"};
  ASSERT_EQ(table.size(), names.size());
  for (std::size_t place = 0; place < names.size(); ++place) {
    EXPECT_EQ(table[place].second, names[place]);
    EXPECT_EQ(count_ahead(*board, -table[place].first, names[place], *club.roster), place);
  }
}

TEST(StandingsIndex, LeavesOutAnErasedPlayerEvenIfTheJournalPlaysThemAgain) {
  Club club("trueskill:k2", 20);
  const MatchList all = random_matches({.matches = 100, .players = 20});
  club.play(slice(all, 0, 50));
  club.roster->erase(3);
  club.index.reset(club.now());
  club.play(slice(all, 50, 50));

  EXPECT_EQ(club.indexed(overall).size(), 19);
  const auto lists = club.index.standings(overall, 60s)->partnerships;
  ASSERT_FALSE(lists->at(2).empty());
  for (const Partnership& pair : lists->at(2)) EXPECT_EQ(std::ranges::count(pair.members, 3), 0);
}

TEST(StandingsIndex, FollowsEstablishedPairsThroughEvictions) {
  Club club("trueskill:k2", 60, {.established = 200, .one_off = 400});
  const MatchList all = random_matches({.matches = 1500, .players = 60, .oddities = true});
  for (std::size_t first = 0; first < all.matches.size(); first += 50) {
    club.play(slice(all, first, 50));
    std::map<PlayerNumber, std::set<PlayerNumber>> partners;
    std::multiset<double, std::greater<>> ratings;
    club.ladder.snapshot()->for_each_established_subgroup([&](auto members, auto& state, Seq) {
      partners[members[0]].insert(members[1]);
      partners[members[1]].insert(members[0]);
      if (state.matches >= 2) ratings.insert(conservative_rating(state.belief));
    });

    const auto standings = club.index.standings(overall, 60s);
    for (PlayerNumber player = 0; player < 60; ++player) {
      ASSERT_TRUE(std::ranges::equal(standings->partners->partners(player), partners[player]));
    }
    ASSERT_TRUE(std::ranges::equal(standings->partnerships->at(2), ratings, {}, [](auto& pair) {
      return conservative_rating(pair.state.belief);
    }));
  }
  EXPECT_GT(club.ladder.totals().subgroups.established.evicted, 0);
}

TEST(BestPartnerships, ListsTheBestOrSaysThatItCannot) {
  constexpr std::size_t listed = 5;
  const std::shared_ptr<Roster> roster = scrambled_roster(201);
  std::optional<BestPartnerships> best(std::in_place, roster, listed);
  std::map<PlayerNumber, double> all;
  const auto update = [&](PlayerNumber partner) {
    best->update(std::array<PlayerNumber, 2>{0, partner}, {.belief = {all[partner], 0}}, 0);
  };
  std::mt19937_64 random(4);
  int restarts = 0;
  for (int step = 0; step < 3000; ++step) {
    const PlayerNumber partner = 1 + random() % 200;
    const int decline = step / 100;  // Everyone sinks, past any cut-off.
    all[partner] = static_cast<double>(random() % 10) - decline;
    update(partner);
    if (best->is_depleted()) {
      ++restarts;
      best.emplace(roster, listed);
      for (const auto& [other, rating] : all) update(other);
    }
    Table wanted;
    for (const auto& [other, rating] : all) wanted.emplace_back(-rating, roster->name(other));
    std::ranges::sort(wanted);
    wanted.resize(std::min(listed, wanted.size()));
    Table got;
    for (const Partnership& pair : best->lists()->at(2)) {
      got.emplace_back(-pair.state.belief.mean, roster->name(pair.members[1]));
    }
    ASSERT_EQ(got, wanted) << "step " << step;
  }
  EXPECT_GT(restarts, 0);
}

// Elo gives the winners what it takes from the losers, so half a match would show in the sum.
TEST(ThreadsStandings, ReadersSeeWholeMatchesWhileBatchesAndResetsArrive) {
  Club club("elo", 16);
  const MatchList all = random_matches({.matches = 600, .players = 16});
  club.play(slice(all, 0, 100));
  std::jthread reader([&](const std::stop_token& stop) {
    for (Seq last = 0; !stop.stop_requested();) {
      const auto standings = club.index.standings(overall, 60s);
      const Leaderboard& board = standings->leaderboards.at(overall);
      double sum = 0;
      for (std::size_t place = 0; place < 16; ++place) {
        sum += board.standings->at(place).rating;
        EXPECT_EQ(double{(*board.standings)[place].rating}, board.leaders[place].belief.mean);
      }
      EXPECT_NEAR(sum, 16 * 1500, 1e-6);
      EXPECT_LE(std::exchange(last, standings->seq), standings->seq);
    }
  });
  for (std::size_t first = 100; first < all.matches.size(); first += 2) {
    club.play(slice(all, first, 2));
    if (first % 50 == 0) club.index.reset(club.now());
  }
}

}  // namespace
}  // namespace teamskill
