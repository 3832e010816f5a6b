#include "stream/pool.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "stream/formats/event_decoder.h"
#include "stream/pipeline.h"

namespace teamskill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr TimeMs today = 1'800'000'000'000;

struct Event {
  std::string id;
  std::string winner = "ana";
  std::string loser = "bo";
  TimeMs time = no_time;
  TimeMs arrival = no_time;
};

PoolConfig trueskill(std::uint64_t duplicate_window = 1000) {
  return {.models = {{"trueskill", {}, {}}}, .subgroups = {}, .duplicate_window = duplicate_window};
}

struct Outcome {
  bool finished = false;
  std::vector<TimeMs> times;
  std::vector<Seq> duplicates;
  std::vector<std::string> rejections;
  std::vector<std::shared_ptr<const PoolSnapshot>> snapshots;
};

Outcome run(Pool& pool, const std::vector<Event>& events, std::size_t batch_size = 3,
            PipelineEnds ends = {}) {
  std::vector<std::string> texts;
  texts.reserve(events.size());
  for (const Event& event : events) {
    texts.push_back(fmt::format(
        R"({{"id":{},"time":{},"teams":[{{"players":["{}"],"rank":1}},{{"players":["{}"],"rank":2}}]}})",
        event.id.empty() ? "null" : '"' + event.id + '"',
        event.time == no_time ? "null" : std::to_string(event.time), event.winner, event.loser));
  }
  Outcome outcome;
  std::size_t next = 0;
  ends.read = [&](Batch& batch) {
    for (; next < events.size() && batch.events.size() < batch_size; ++next) {
      batch.events.push_back(
          {texts[next], {0, static_cast<std::int64_t>(next)}, events[next].arrival});
    }
    return !batch.events.empty();
  };
  ends.decode = [decoder = EventDecoder()](Batch& batch) { decoder.decode(batch); };
  ends.commit = [&](const std::shared_ptr<Batch>& batch) {
    for (const Match& match : batch->list.matches) outcome.times.push_back(match.time);
    for (const Duplicate& duplicate : batch->duplicates)
      outcome.duplicates.push_back(duplicate.seq);
    for (const Rejection& rejection : batch->rejections)
      outcome.rejections.emplace_back(rejection.reason);
    outcome.snapshots.push_back(batch->after);
    return true;
  };
  ends.take_snapshots = true;
  ends.now = today;
  const auto workers = make_workers(3);
  outcome.finished = Pipeline(*workers).run(pool, ends);
  return outcome;
}

std::vector<Event> numbered(std::size_t first, std::size_t count) {
  std::vector<Event> events(count);
  for (Event& event : events) event.id = std::to_string(first++);
  return events;
}

TEST(Pool, DropsARepeatAndRejectsAConflictWithoutEnrollingItsPlayers) {
  auto pool = Pool::create(trueskill());
  const Outcome outcome =
      run(*pool, {{"m1"}, {"m1", "cy", "di"}, {"m2", "ana", "ana"}, {"m1"}, {""}, {""}});

  EXPECT_THAT(outcome.duplicates, ElementsAre(1));
  EXPECT_THAT(outcome.rejections, ElementsAre("conflict", "invalid"));
  EXPECT_EQ(pool->totals().rated, 3U);
  EXPECT_EQ(pool->roster()->size(), 2U);
}

TEST(Pool, CatchesARepeatExactlyAsFarBackAsItsWindow) {
  for (const std::size_t batch_size : {7, 1000}) {
    auto pool = Pool::create(trueskill(5000));
    run(*pool, numbered(1, 6000), batch_size);
    EXPECT_THAT(run(*pool, {{"1001"}, {"6000"}, {"1000"}, {"1001"}}).duplicates,
                ElementsAre(1001, 6000));
    EXPECT_EQ(pool->snapshot()->duplicate_reach(), 5000U);
  }
}

TEST(Pool, AnAbsentOrWildTimeGivesWayToTheArrival) {
  auto pool = Pool::create(trueskill());
  const auto at = [](TimeMs time, TimeMs arrival) { return Event{"", "ana", "bo", time, arrival}; };
  const TimeMs past = today - 400 * ms_per_day;
  EXPECT_THAT(run(*pool, {at(no_time, past), at(past + ms_per_day, past),
                          at(past + ms_per_day + 1, past), at(past - 9, today)})
                  .times,
              ElementsAre(past, past + ms_per_day, past, past - 9));
  EXPECT_EQ(pool->totals().latest_time, past + ms_per_day);
}

TEST(Pool, InAFileItGivesWayToThePreviousMatchThoughLongGapsStand) {
  auto pool = Pool::create(trueskill());
  const auto at = [](TimeMs time) { return Event{"", "ana", "bo", time}; };
  const TimeMs past = today - 400 * ms_per_day;
  EXPECT_THAT(
      run(*pool, {at(no_time), at(past), at(today + 2 * ms_per_day), at(no_time), at(today)}).times,
      ElementsAre(no_time, past, past, past, today));
}

TEST(Pool, ALoadedPoolKnowsItsRepeatsAndVoidIdsAndASnapshotNoLaterOnes) {
  auto pool = Pool::create(trueskill());
  pool->remember_void(std::array{match_key("m9")});
  const Outcome outcome = run(*pool, numbered(1, 9));
  const PoolSnapshot& first = *outcome.snapshots.front();
  EXPECT_EQ(first.seq_of(match_key("3")), 3U);
  EXPECT_EQ(first.seq_of(match_key("4")), std::nullopt);

  StringSink saved;
  first.save(saved);
  StringSource source(saved.bytes);
  auto loaded = Pool::load(source, trueskill(), pool->roster());
  ASSERT_TRUE(loaded) << loaded.error().message;
  EXPECT_THAT(run(*loaded, numbered(1, 9)).duplicates, ElementsAre(1, 2, 3));
  EXPECT_THAT(run(*loaded, {{"m9"}}).rejections, ElementsAre("void"));
  EXPECT_EQ(loaded->ladders()[0].totals().checksum, pool->ladders()[0].totals().checksum);
}

TEST(Pool, RefusesAnotherLiveModelAndCarriesOnUnharmed) {
  auto pool = Pool::create(trueskill());
  PoolConfig other = trueskill();
  other.models.front().name = "elo";
  const Status changed = pool->reconfigure(other);
  ASSERT_FALSE(changed);
  EXPECT_THAT(changed.error().message, HasSubstr("trueskill, not elo"));
  EXPECT_EQ(run(*pool, {{"m1"}}).times.size(), 1U);
}

TEST(Pipeline, FinishesTheBatchesBeforeOneThatIsNotAdmitted) {
  auto pool = Pool::create(trueskill());
  PipelineEnds ends;
  ends.admit = [](Batch& batch) { return batch.events.front().place.offset != 30; };
  const Outcome outcome = run(*pool, numbered(1, 300), 3, ends);
  EXPECT_FALSE(outcome.finished);
  EXPECT_EQ(outcome.times.size(), 30U);
  EXPECT_EQ(pool->totals().seq, 30U);
}

}  // namespace
}  // namespace teamskill
