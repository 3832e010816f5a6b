// ThreadSanitizer cannot see into oneTBB, so these run the tables and waves on plain threads.
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>

#include "sharding/gate.h"
#include "sharding/roster.h"
#include "tests/sharding/random_matches.h"
#include "tests/sharding/serial_ladder.h"

namespace teamskill {
namespace {

class PlainThreads final : public Workers {
 public:
  std::size_t count() const override { return 4; }
  void enter(const std::function<void()>& work) override { work(); }
  void for_each(std::size_t tasks, const std::function<void(std::size_t)>& task) override {
    ++rounds;
    std::vector<std::jthread> threads;
    threads.reserve(count());
    for (std::size_t first = 0; first < count(); ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t i = first; i < tasks; i += count()) task(i);
      });
    }
  }

  std::size_t rounds = 0;
};

TEST(Threads, WideWavesEqualOneWorkerWhileAReaderSeesOnlyWholeBatches) {
  // Epochs must have grown before a wave is wide enough to share.
  constexpr std::size_t total = 9000;
  const MatchList list = random_matches(
      {.matches = total, .players = 40'000, .team_sizes = {3, 4, 8}, .oddities = true});
  const SubgroupBudget budget{5000, 100'000};
  Ladder ladder(model_named("chemistry"), budget);
  Ladder alone(model_named("chemistry"), budget);
  feed(alone, list, 0, total, 1000, *make_workers(1));

  PlainThreads workers;
  for (std::size_t begin = 0; begin < total; begin += 1000) {
    const auto snapshot = ladder.snapshot();
    const Standings before = standings_of(*snapshot);
    const std::jthread reader([&] {
      expect_same(standings_of(*snapshot), before);
      EXPECT_EQ(snapshot->predict(slice(list, begin, 100)).matches.size(), 100U);
      StringSink saved;
      snapshot->save(saved);
    });
    feed(ladder, list, begin, begin + 1000, 500, workers);
  }
  EXPECT_GT(workers.rounds, 10U);
  EXPECT_GT(ladder.totals().subgroups.established.evicted, 0U);
  expect_same(standings_of(*ladder.snapshot()), standings_of(*alone.snapshot()));
}

TEST(Threads, AReaderPassesOnlyWhileTheWriterHasOpenedTheGate) {
  const Gate gate;
  int value = 1;
  int seen = 0;
  auto lock = gate.write();
  std::jthread reader([&] {
    const auto reading = gate.read();
    seen = value;
  });
  value = 2;
  lock.open_during([&] { reader.join(); });
  EXPECT_EQ(seen, 2);
}

TEST(Threads, OnlyACourteousThreadsTurnEnds) {
  std::jthread([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_FALSE(turn_is_over());
    make_thread_courteous();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(turn_is_over());
  }).join();
}

TEST(Threads, ANameIsUnknownOrRightWhileTheRosterGrows) {
  std::vector<std::string> texts;
  std::vector<PlayerName> names;
  texts.reserve(20'000);
  names.reserve(20'000);
  for (std::size_t i = 0; i < 20'000; ++i) {
    names.push_back(player_name(texts.emplace_back(std::string(i % 40, 'x') + std::to_string(i))));
  }
  Roster roster;
  std::atomic<bool> done = false;
  const auto read = [&] {
    for (bool last = false; !last; std::this_thread::yield()) {
      last = done;
      std::vector<Seat> seats(names.size());
      roster.look_up(names, seats);
      for (PlayerNumber i = 0; i < seats.size(); ++i) {
        if (seats[i].player == unnumbered_player && (!last || i % 1000 == 0)) continue;
        ASSERT_EQ(seats[i].player, i);
        ASSERT_TRUE(i % 1000 == 0 || roster.name(i) == texts[i]);
      }
    }
  };
  const std::jthread reader(read);
  for (PlayerNumber i = 0; i < texts.size(); ++i) {
    EXPECT_EQ(roster.enroll(texts[i]), i);
    if (i % 1000 == 999) roster.erase(i - 999);
  }
  done = true;
}

}  // namespace
}  // namespace teamskill
