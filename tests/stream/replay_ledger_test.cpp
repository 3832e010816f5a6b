#include "stream/load/replay_ledger.h"

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "stream/load/schedule.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using Kind = ReplayAnswer::Kind;

constexpr ReplayClock::time_point start{1h};

class ReplayLedgerTest : public testing::Test {
 protected:
  ReplayParcel send(ReplayParcel parcel, ReplayClock::duration due = {}) {
    parcel.due = start + due;
    ledger.sending({&parcel, 1});
    return parcel;
  }
  void answer(Kind kind, std::string_view id, ReplayClock::duration at = 1ms) {
    ledger.answered(std::array{ReplayAnswer{kind, id}}, start + at);
  }
  // Rated, duplicates, rejected, waiting and repeated.
  using Counts = std::array<std::uint64_t, 5>;
  Counts counts() const {
    const ReplayTotals totals = ledger.totals();
    return {totals.rated, totals.duplicates, totals.rejected, totals.waiting, totals.repeated};
  }

  ReplayLedger ledger{true};
};

TEST_F(ReplayLedgerTest, AMatchWithNoAnswerStaysWaitingAndASecondRatingIsARepeat) {
  send({.id = "a"});
  send({.id = "b"});
  answer(Kind::rated, "a");
  answer(Kind::rated, "a");
  answer(Kind::rated, "someone else's");
  EXPECT_EQ(counts(), (Counts{1, 0, 0, 1, 1}));
  EXPECT_FALSE(ledger.await_answers({}));
}

TEST_F(ReplayLedgerTest, ADuplicateNeedsNoAnswerButAConflictDoes) {
  EXPECT_FALSE(send({.id = "a", .content = 1}).duplicate);
  EXPECT_TRUE(send({.id = "a", .content = 1}).duplicate);
  EXPECT_FALSE(send({.id = "a", .content = 2}).duplicate);
  answer(Kind::rejected, "a");  // It comes by another topic, and so may be first.
  EXPECT_EQ(counts(), (Counts{0, 1, 1, 1, 0}));
  answer(Kind::rated, "a");
  EXPECT_EQ(counts(), (Counts{1, 1, 1, 0, 0}));
  EXPECT_TRUE(ledger.await_answers({}));
}

TEST_F(ReplayLedgerTest, AnInvalidEventDoesNotUseUpItsId) {
  send({.id = "a", .valid = false});
  EXPECT_FALSE(send({.id = "a"}).duplicate);
  answer(Kind::rejected, "a");
  answer(Kind::rated, "a");
  EXPECT_EQ(counts(), (Counts{1, 0, 1, 0, 0}));
}

TEST_F(ReplayLedgerTest, EventsWithNoIdAreCountedOffInOrder) {
  send({}, 0ms);
  send({.valid = false}, 1ms);
  send({}, 90ms);
  answer(Kind::rejected, "", 5ms);
  answer(Kind::rated, "", 10ms);
  answer(Kind::rated, "", 100ms);
  EXPECT_EQ(counts(), (Counts{2, 0, 1, 0, 0}));
  EXPECT_EQ(ledger.totals().latency.value_or(LatencyMs{}).max, 10);
  answer(Kind::rated, "");
  EXPECT_EQ(ledger.totals().repeated, 1U);
}

TEST_F(ReplayLedgerTest, AStallShowsInTheTailOfEveryMatchThatWasDueDuringIt) {
  // One is due each millisecond and takes 2, but nothing is answered from 900 to 1,100.
  for (int match = 0; match < 1000; ++match) {
    const std::string id = std::to_string(match);
    send({.id = id}, match * 1ms);
    answer(Kind::rated, id, match < 900 ? match * 1ms + 2ms : 1100ms);
  }
  const LatencyMs latency = ledger.totals().latency.value_or(LatencyMs{});
  for (const auto& [measured, exact] :
       {std::pair{latency.p50, 2}, std::pair{latency.p95, 150}, std::pair{latency.p99, 190},
        std::pair{latency.p999, 199}}) {
    EXPECT_GE(measured, exact);
    EXPECT_LE(measured, 1.01 * exact);
  }
  EXPECT_EQ(latency.max, 200);
  EXPECT_DOUBLE_EQ(ledger.totals().seconds, 1.1);
}

TEST(Schedule, ARateHoldsHoweverLateTheSenderIs) {
  Schedule schedule({.rate = 100}, 0);
  EXPECT_EQ(schedule.next(no_time, start), start);
  EXPECT_EQ(schedule.next(no_time, start + 5s), start + 10ms);
}

TEST(Schedule, ASpeedFollowsTheHistoryButNotItsWildOrMissingTimes) {
  Schedule schedule({.speed = 10}, 5000);
  EXPECT_EQ(schedule.next(no_time, start), start);
  EXPECT_EQ(schedule.next(1000, start), start);
  EXPECT_EQ(schedule.next(3000, start), start + 200ms);
  for (const TimeMs odd : {TimeMs{2000}, no_time, 400 * ms_per_day}) {
    EXPECT_EQ(schedule.next(odd, start), start + 200ms);
  }
  EXPECT_EQ(schedule.next(4000, start), start + 300ms);
}

TEST(RateSearch, EndsWithinFivePercentOfTheLimitFromAboveOrBelow) {
  for (const double limit : {37.0, 1000.0, 123'456.0}) {
    RateSearch search(1000);
    double best = 0;
    while (const std::optional<double> rate = search.next_rate()) {
      if (*rate <= limit) best = std::max(best, *rate);
      search.tried(*rate <= limit);
    }
    EXPECT_GE(best, limit / 1.05);
  }
}

TEST(RateSearch, GivesUpWhenNoRatePasses) {
  RateSearch search(80);
  for (const double rate : {80, 40, 20, 10}) {
    EXPECT_EQ(search.next_rate(), rate);
    search.tried(false);
  }
  EXPECT_FALSE(search.next_rate());
}

}  // namespace
}  // namespace teamskill
