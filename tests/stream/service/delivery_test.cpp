// What can happen to a match between its sender and its rating.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/stream/service/machine.h"

namespace teamskill {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json player(const Machine& machine, const std::string& name) {
  return json::parse(machine.tables().players.at(name));
}

void expect_one_fresh_win(const json& record) {
  EXPECT_NEAR(record["mu"], 29.396, 0.001);
  EXPECT_NEAR(record["sigma"], 7.171, 0.001);
  EXPECT_EQ(record["matches"], 1);
}

class Delivery : public testing::Test {
 protected:
  void produce(int first, int count) {
    for (int number = first; number < first + count; ++number) {
      broker.produce(match_event("m" + std::to_string(number), "p" + std::to_string(number % 7),
                                 "q" + std::to_string(number % 5), number));
    }
  }
  void run(Machine& machine, bool owner = true) {
    machine.start(owner);
    machine.settle();
  }

  FakeBroker broker{2};
  Machine first{&broker};
  Machine second{&broker};
};

TEST_F(Delivery, AMatchSentTwiceAndAgainAfterAKillCountsOnce) {
  const std::string m1 = match_event("m1", "A", "B");
  broker.produce(m1);
  broker.produce(m1, 1);
  run(first);
  broker.produce(m1);
  run(first);

  expect_one_fresh_win(player(first, "A"));
  EXPECT_EQ(first.snapshot()->totals.duplicates, 2);
  EXPECT_EQ(broker.messages(Topic::rated).size(), 1);
}

TEST_F(Delivery, TheSameIdWithAnotherWinnerIsAConflict) {
  broker.produce(match_event("m1", "A", "B"));
  run(first);
  broker.produce(match_event("m1", "B", "A"));
  run(first);

  expect_one_fresh_win(player(first, "A"));
  EXPECT_EQ(first.snapshot()->totals.duplicates, 0);
  EXPECT_EQ(json::parse(broker.latest(Topic::rejected).at("m1"))["reason"], "conflict");
}

TEST_F(Delivery, OverlappingLossesOnTwoPartitionsBothCount) {
  broker.produce(match_event("m1", "B", "A"), 0);
  broker.produce(match_event("m2", "C", "A"), 1);
  run(first);

  const auto loser = [&](const char* id) {
    return json::parse(broker.latest(Topic::rated).at(id))["teams"][1]["players"][0];
  };
  EXPECT_EQ(loser("m2")["mu_before"], loser("m1")["mu"]);
  EXPECT_LT(loser("m2")["mu"], loser("m1")["mu"]);
  EXPECT_EQ(player(first, "A")["matches"], 2);
}

TEST_F(Delivery, AnEmptyDiskRecoversTheLiveOrderAfterTheInputHasExpired) {
  broker.produce(match_event("m1", "A", "B"), 1);
  broker.produce(match_event("m2", "B", "A"), 0);
  run(first);
  const Tables live = first.tables();
  first.kill();
  broker.expire_input(0, 1);
  broker.expire_input(1, 1);

  run(second);
  EXPECT_EQ(second.status().state, PoolState::rating);
  EXPECT_EQ(second.tables(), live);
}

TEST_F(Delivery, AStandbyShowsNothingUntilItHasCaughtUp) {
  second.settings.standby = true;
  second.settings.checkpoint_interval = 4;
  broker.events_per_read_max = 1;
  produce(0, 10);
  run(first);
  run(second, false);
  ASSERT_EQ(second.disk->names("checkpoint-").size(), 1);
  second.kill();
  produce(10, 30);
  first.settle();

  second.start(false);
  while (second.drive()) {
    EXPECT_EQ(second.status().state, PoolState::loading);
    EXPECT_EQ(second.snapshot(), nullptr);
  }
  EXPECT_EQ(second.status().state, PoolState::standby);
  EXPECT_EQ(second.tables(), first.tables());
}

TEST_F(Delivery, AMatchRatedWhileTheBrokerIsAwayIsAppliedOnce) {
  run(first);
  broker.produce(match_event("m1", "A", "B"));
  first.drive();
  broker.away = true;
  first.settle();
  EXPECT_EQ(first.status().state, PoolState::stalled);
  EXPECT_THAT(first.status().trouble, HasSubstr("broker"));
  EXPECT_EQ(first.snapshot()->totals.seq, 0);

  broker.away = false;
  first.settle();
  EXPECT_EQ(first.status().state, PoolState::rating);
  expect_one_fresh_win(player(first, "A"));
  EXPECT_EQ(player(first, "B")["matches"], 1);
  EXPECT_EQ(broker.messages(Topic::rated).size(), 1);
  EXPECT_EQ(first.figures().rated, 1);
}

TEST_F(Delivery, AGapInTheInputStopsThePoolUnlessItIsSkipped) {
  produce(0, 100);
  run(first);
  first.kill();
  produce(100, 60);
  broker.expire_input(0, 150);

  run(first);
  EXPECT_EQ(first.status().state, PoolState::stopped);
  EXPECT_THAT(first.status().trouble,
              testing::AllOf(HasSubstr("position is 100"), HasSubstr("kept is 150"),
                             HasSubstr("--skip-input-gaps")));

  first.settings.skip_input_gaps = true;
  run(first);
  EXPECT_EQ(first.snapshot()->totals.seq, 110);
}

TEST_F(Delivery, RatingStopsRunningAheadWhileCommitsAreSlow) {
  broker.events_per_read_max = 1;
  run(first);
  produce(0, 500);
  for (int step = 0; step < 5; ++step) first.drive();
  first.commit();
  EXPECT_GT(first.snapshot()->totals.seq, 1) << "a transaction takes all that is ready";
  EXPECT_LT(first.snapshot()->totals.seq, 200);
  EXPECT_EQ(broker.messages(Topic::skills).size(), 12) << "and only each player's last record";
}

TEST_F(Delivery, RatingStopsRunningAheadOfASlowReader) {
  first.settings.reader_lead_max = 25;
  run(first);
  auto read = first.snapshot();
  for (int sent = 0; sent < 50; sent += 10) {
    produce(sent, 10);
    first.settle();
  }
  EXPECT_EQ(first.snapshot()->totals.seq, 30);
  read.reset();
  first.settle();
  EXPECT_EQ(first.snapshot()->totals.seq, 50);
}

TEST_F(Delivery, APausedOwnerIsFenced) {
  run(first);
  broker.produce(match_event("m1", "A", "B"));
  first.drive();
  run(second);

  first.commit();
  first.drive();
  EXPECT_EQ(first.snapshot(), nullptr);
  EXPECT_EQ(broker.messages(Topic::rated).size(), 1);
}

TEST_F(Delivery, AnotherGroupOrModelIsRefusedBeforeItCanFenceTheOwner) {
  run(first);
  const auto fences = broker.fences();
  second.group = "intruders";
  run(second);
  EXPECT_EQ(second.status().state, PoolState::stopped);
  EXPECT_THAT(second.status().trouble, HasSubstr("'raters', not 'intruders'"));

  second.group = first.group;
  second.settings = test_settings("elo");
  run(second);
  EXPECT_EQ(second.status().state, PoolState::stopped);
  EXPECT_THAT(second.status().trouble, HasSubstr("model trueskill, not elo"));
  EXPECT_EQ(broker.fences(), fences);
}

TEST_F(Delivery, ChangedParametersApplyFromThenOnAndAreReplayedThere) {
  broker.produce(match_event("m1", "A", "B"));
  run(first);
  first.settings.pool.models.front().settings["beta"] = "20";
  broker.produce(match_event("m2", "C", "D"));
  run(first);
  expect_one_fresh_win(player(first, "A"));
  EXPECT_LT(player(first, "C")["mu"], 28);

  second.settings.standby = true;
  run(second, false);
  EXPECT_EQ(second.tables(), first.tables());
}

TEST_F(Delivery, AMatchWhoseRecordCouldNotBePublishedIsRejectedBeforeRating) {
  broker.record_bytes_max = 3000;
  std::string crowd = "A";
  for (int member = 0; member < 40; ++member) crowd += ",c" + std::to_string(member);
  broker.produce(match_event("large", crowd, "B"));
  broker.produce(match_event("m1", "A", "B"));
  run(first);

  EXPECT_EQ(json::parse(broker.latest(Topic::rejected).at("large"))["reason"], "oversized");
  EXPECT_EQ(first.snapshot()->totals.roster_size, 2);
  expect_one_fresh_win(player(first, "A"));
}

TEST_F(Delivery, MetricsComeEveryThousandMatchesOrAfterAPause) {
  first.settings.pool.models.push_back({"elo", {}, {}});
  run(first);
  produce(0, 1200);
  first.settle();
  const auto windows = [&] {
    std::vector<std::string> seen;
    for (const auto& message : broker.messages(Topic::metrics)) {
      const json record = json::parse(message.value);
      seen.push_back(message.key + ' ' + record["from_seq"].dump() + '-' + record["to_seq"].dump());
    }
    return seen;
  };
  EXPECT_THAT(windows(), testing::ElementsAre("trueskill 1-1000", "elo 1-1000"));

  first.now += 2000;
  first.settle();
  EXPECT_THAT(windows(), testing::IsSupersetOf({"trueskill 1001-1200", "elo 1001-1200"}));
}

TEST_F(Delivery, AStandbyTakesOverWithoutLoadingAgain) {
  struct Resets final : PoolObserver {
    void pool_reset(const std::shared_ptr<const PoolSnapshot>& /*snapshot*/) override { ++count; }
    void batch_committed(const std::shared_ptr<const Batch>& batch) override {
      for (const MatchOrigin& origin : batch->origins) ids.emplace_back(origin.id);
    }
    int count = 0;
    std::vector<std::string> ids;
  } seen;
  second.observer = &seen;
  second.settings.standby = true;
  produce(0, 2);
  run(first);
  run(second, false);
  produce(2, 1);
  first.settle();
  first.kill();

  produce(3, 1);
  second.set_owner(true);
  second.settle();
  EXPECT_EQ(seen.count, 1);
  EXPECT_THAT(seen.ids, testing::ElementsAre("m0", "m1", "m2", "m3"));
  second.kill();
}

}  // namespace
}  // namespace teamskill
