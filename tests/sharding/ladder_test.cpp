#include "sharding/ladder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/sharding/random_matches.h"
#include "tests/sharding/serial_ladder.h"

namespace teamskill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using Members = std::vector<PlayerNumber>;

constexpr const char* subgroup_model = "trueskill:allk-ev";

Ladder rated_ladder(const std::string& model, const MatchList& list,
                    const SubgroupBudget& budget = {}, std::size_t batch = 1024,
                    std::size_t workers = 1) {
  Ladder ladder(model_named(model), budget);
  feed(ladder, list, 0, list.matches.size(), batch, *make_workers(workers));
  return ladder;
}

class EveryKindOfModel : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Ladder, EveryKindOfModel,
                         testing::Values("trueskill", subgroup_model, "glicko2:k3", "chemistry"));

TEST_P(EveryKindOfModel, EqualsASerialLoopAtAnyWorkerCountAndBatchSize) {
  for (const bool one_busy_player : {false, true}) {
    const MatchList list = random_matches({.matches = 600,
                                           .players = 300,
                                           .team_sizes = {1, 2, 4, 4, 5, 8, 20},
                                           .one_busy_player = one_busy_player,
                                           .oddities = true});
    const Standings wanted = rate_serially(GetParam(), list);
    for (const auto& [batch, workers] : {std::pair{1, 1}, {7, 2}, {600, 8}}) {
      expect_same(standings_of(*rated_ladder(GetParam(), list, {}, batch, workers).snapshot()),
                  wanted);
    }
  }
}

TEST_P(EveryKindOfModel, CarriesOnFromWhatItSavedWithTheSameBits) {
  const SubgroupBudget budget{300, 900};
  const MatchList list = random_matches(
      {.matches = 500, .players = 90, .team_sizes = {2, 4, 7, 18}, .oddities = true});
  const auto workers = make_workers(1);
  Ladder ladder(model_named(GetParam()), budget);
  feed(ladder, list, 0, 333, 50, *workers);
  const auto snapshot = ladder.snapshot();
  feed(ladder, list, 333, 500, 50, *workers);

  StringSink saved;
  snapshot->save(saved);
  StringSource source(saved.bytes);
  auto loaded = Ladder::load(source, model_named(GetParam()), budget);
  ASSERT_TRUE(loaded) << loaded.error().message;
  EXPECT_TRUE(source.at_end());
  feed(*loaded, list, 333, 500, 11, *workers);

  expect_same(standings_of(*loaded->snapshot()), standings_of(*ladder.snapshot()));
  EXPECT_EQ(loaded->totals().checksum, ladder.totals().checksum);
  EXPECT_EQ(loaded->totals().players, ladder.totals().players);
  EXPECT_EQ(loaded->totals().subgroups.one_off.evicted, ladder.totals().subgroups.one_off.evicted);
}

TEST_P(EveryKindOfModel, ASnapshotPredictsWhatTheNextMatchIsForecastToBe) {
  const MatchList list = random_matches({.matches = 300, .players = 30, .oddities = true});
  const auto workers = make_workers(1);
  Ladder ladder(model_named(GetParam()), {200, 400});
  std::vector<std::pair<std::shared_ptr<const LadderSnapshot>, double>> forecasts;
  for (std::size_t i = 0; i < list.matches.size(); ++i) {
    auto snapshot = ladder.snapshot();
    Rated rated;
    ladder.rate(slice(list, i, 1), Detail::forecasts, rated, *workers);
    forecasts.emplace_back(std::move(snapshot), rated.forecasts.teams[0].win_probability);
  }
  for (std::size_t i = 0; i < list.matches.size(); ++i) {
    EXPECT_EQ(forecasts[i].first->predict(slice(list, i, 1)).teams[0].win_probability,
              forecasts[i].second)
        << "match " << i;
  }
}

RC_GTEST_PROP(Ladder, EvictsAsASerialLoopDoesUnderAnyBudget, ()) {
  const MatchList list = random_matches({.seed = *rc::gen::arbitrary<std::uint64_t>(),
                                         .matches = 90,
                                         .players = *rc::gen::inRange<PlayerNumber>(54, 150),
                                         .team_sizes = {2, 3, 3, 4, 4, 7, 17},
                                         .oddities = true});
  const SubgroupBudget budget{*rc::gen::inRange<std::uint64_t>(0, 300),
                              *rc::gen::inRange<std::uint64_t>(0, 1500)};
  const std::size_t batch = *rc::gen::inRange<std::size_t>(1, 90);
  const Standings got = standings_of(*rated_ladder(subgroup_model, list, budget, batch).snapshot());
  const Standings wanted = rate_serially(subgroup_model, list, budget);
  RC_ASSERT(got.players == wanted.players);
  RC_ASSERT(got.established == wanted.established);
}

TEST(Ladder, PlayersNumbersChangeNothing) {
  const MatchList list = random_matches({.matches = 400, .players = 40});
  MatchList renumbered = list;
  for (Seat& seat : renumbered.seats) seat.player = (40 - seat.player) * 131'072;
  EXPECT_EQ(rated_ladder(subgroup_model, list, {100, 300}).totals().checksum,
            rated_ladder(subgroup_model, renumbered, {100, 300}).totals().checksum);
}

TEST(Ladder, OneOffsNeverDisplaceAPartyOrAReturningPair) {
  MatchList list;
  add_match(list, {{0, 1}, {2, 3}}, 1);
  add_match(list, {{0, 1}, {4, 5}}, 2);
  add_match(list, {{6, 7}, {8, 9}}, 3, 1);
  for (PlayerNumber i = 10; i < 2000; i += 4) add_match(list, {{i, i + 1}, {i + 2, i + 3}}, i);
  add_match(list, {{2, 3}, {4, 5}}, 2000);
  Ladder ladder = rated_ladder(subgroup_model, list, {10, 50});

  EXPECT_THAT(standings_of(*ladder.snapshot()).established,
              ElementsAre(Key(Members{0, 1}), Key(Members{6, 7}), Key(Members{8, 9})));
  const ShareTotals one_offs = ladder.totals().subgroups.one_off;
  EXPECT_EQ(one_offs.held + one_offs.evicted, 1001U);
  EXPECT_LE(one_offs.held, 50U + 2 * 16);  // The budget, and the unfinished epoch.
}

TEST(Ladder, ListedChangesMirrorTheEstablishedShare) {
  const MatchList list = random_matches({.matches = 600, .players = 30, .oddities = true});
  Ladder ladder(model_named(subgroup_model), {150, 2000});
  std::map<Members, double> mirror;
  for (std::size_t begin = 0; begin < 600; begin += 40) {
    const MatchList batch = slice(list, begin, 40);
    Rated rated;
    ladder.rate(batch, Detail::full, rated, *make_workers(1));
    for (const Members& members : rated.evicted) mirror.erase(members);
    for (const SubgroupChange& change : rated.subgroups) {
      Members members;
      const auto seats = batch.seats_of(batch.teams[change.team]);
      for (std::size_t i = 0; i < seats.size(); ++i) {
        if ((change.members >> i & 1U) != 0) members.push_back(seats[i].player);
      }
      mirror[members] = change.state.belief.mean;
    }
    std::map<Members, double> held;
    for (const auto& [members, rating] : standings_of(*ladder.snapshot()).established) {
      held[members] = std::get<0>(rating);
    }
    ASSERT_EQ(mirror, held);
  }
  EXPECT_GT(ladder.totals().subgroups.established.evicted, 0U);
}

TEST(Ladder, PointsNeverFallOnAWinOrRiseOnALoss) {
  Ladder ladder(model_named("trueskill"));
  const Members both{0, 1};
  ladder.edit_players(both, [](std::size_t position, PlayerState& row) {
    row.belief = {position == 0 ? 50.0 : 10.0, 0.8 * 0.8};
    row.points = static_cast<float>(conservative_rating(row.belief));
  });
  const PlayerRows before = ladder.snapshot()->players(both);
  MatchList list;
  add_match(list, {{0}, {1}}, 1);
  feed(ladder, list, 0, 1, 1, *make_workers(1));
  const PlayerRows after = ladder.snapshot()->players(both);

  EXPECT_LT(conservative_rating(after[0].belief), conservative_rating(before[0].belief));
  EXPECT_EQ(after[0].points, before[0].points);
  EXPECT_EQ(after[1].points, static_cast<float>(conservative_rating(after[1].belief)));

  // A newcomer's rating rises on losing to the champion, as their uncertainty shrinks.
  MatchList second;
  add_match(second, {{0}, {2}}, 2);
  feed(ladder, second, 0, 1, 1, *make_workers(1));
  const PlayerRows newcomer = ladder.snapshot()->players(Members{2});
  EXPECT_GT(conservative_rating(newcomer[0].belief), 0);
  EXPECT_EQ(newcomer[0].points, 0);
}

TEST(Ladder, ASnapshotSeesNeitherLaterMatchesNorLaterEdits) {
  const MatchList list = random_matches({.matches = 300, .players = 400});
  const auto workers = make_workers(1);
  Ladder ladder(model_named(subgroup_model));
  feed(ladder, list, 0, 100, 30, *workers);
  const auto snapshot = ladder.snapshot();
  const Members edited{399, 5, 500, 17};
  for (const std::size_t begin : {100, 200}) {
    feed(ladder, list, begin, begin + 100, 30, *workers);
    ladder.edit_players(edited, [](std::size_t, PlayerState& row) { row.belief.mean += 100; });
  }
  expect_same(standings_of(*snapshot), rate_serially(subgroup_model, slice(list, 0, 100)));
  EXPECT_FALSE(snapshot->has_rating(500));
  EXPECT_EQ(ladder.snapshot()->players(Members{500})[0].belief.mean, 225);
}

TEST(Ladder, RefusesAnotherModelsRatingsAndEveryTruncation) {
  StringSink saved;
  rated_ladder(subgroup_model, random_matches({.matches = 4, .players = 9}))
      .snapshot()
      ->save(saved);
  StringSource whole(saved.bytes);
  const auto other = Ladder::load(whole, model_named("elo"));
  ASSERT_FALSE(other);
  EXPECT_THAT(other.error().message, HasSubstr("--model trueskill:allk-ev"));
  for (std::size_t size = 0; size < saved.bytes.size(); size += 23) {
    StringSource cut(std::string_view(saved.bytes).substr(0, size));
    EXPECT_FALSE(Ladder::load(cut, model_named(subgroup_model))) << size;
  }
}

}  // namespace
}  // namespace teamskill
