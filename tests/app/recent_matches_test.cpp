#include "app/http/recent_matches.h"

#include <gtest/gtest.h>

#include "tests/sharding/random_matches.h"

namespace teamskill {
namespace {

// Each seat's mean after the match is the match's `seq`.
void add_rated(RecentMatches& recent, MatchList list) {
  Batch batch;
  batch.list = std::move(list);
  Rated& rated = batch.rated.emplace_back();
  rated.forecasts.matches.resize(batch.list.matches.size());
  rated.forecasts.teams.resize(batch.list.teams.size());
  rated.before.resize(batch.list.seats.size());
  rated.after.resize(batch.list.seats.size(), sizeof(PlayerState));
  for (const Match& match : batch.list.matches) {
    for (std::size_t seat = 0; seat < match.seat_count; ++seat) {
      rated.after[match.first_seat + seat].belief.mean = static_cast<double>(match.seq);
    }
  }
  recent.add(batch);
}

TEST(RecentMatches, KeepsAnUnbrokenRunOfTheLatestWithinItsBudget) {
  constexpr std::size_t budget = 2 << 20;
  constexpr Seq last = 10'000;
  RecentMatches recent(budget);
  const MatchList all = random_matches({.matches = last, .players = 50, .one_busy_player = true});
  for (std::size_t first = 0; first < last; first += 700) add_rated(recent, slice(all, first, 700));

  const std::uint64_t reach = recent.reach();
  EXPECT_GT(reach, 1024);
  EXPECT_LT(reach, budget / 500);
  const std::vector<Appearance> history = recent.appearances(0, last);
  ASSERT_EQ(history.size(), reach);
  for (std::size_t i = 0; i < history.size(); ++i) {
    ASSERT_EQ(history[i].seq, last - i);
    ASSERT_EQ(history[i].after.mean, static_cast<double>(last - i));
  }
  const Roster roster;
  Batch batch;
  EXPECT_FALSE(recent.restore(last - reach, roster, batch));
  EXPECT_FALSE(recent.restore(last + 1, roster, batch));
  EXPECT_TRUE(recent.restore(last - reach + 1, roster, batch));
}

TEST(RecentMatches, ASharedFirstPlaceIsADrawAndAnyLowerOneALoss) {
  MatchList list;
  add_match(list, {{0}, {1}, {2}}, 1);
  add_match(list, {{0}, {1}, {2}}, 2);
  list.teams[4].rank = 1;
  RecentMatches recent(0);
  add_rated(recent, list);
  EXPECT_EQ(recent.appearances(0, 2)[1].outcome, "win");
  EXPECT_EQ(recent.appearances(1, 2)[1].outcome, "loss");
  EXPECT_EQ(recent.appearances(1, 2)[0].outcome, "draw");
  EXPECT_EQ(recent.appearances(2, 2)[0].outcome, "loss");
}

}  // namespace
}  // namespace teamskill
