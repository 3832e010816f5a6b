// The real runner, journal and checkpoints under seeded faults: aborted commits, commits of unknown
// outcome, rival owners, torn and lost writes, and a crash at any call, with an operator changing
// history meanwhile. When the faults stop, everything must equal one plain pass over the matches.
//
// SIMULATION_SEEDS=20000 runs more; SIMULATION_FIRST_SEED=N and SIMULATION_LOG=1 replay one.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>

#include "tests/stream/service/script.h"

namespace teamskill {
namespace {

#ifdef __OPTIMIZE__
constexpr std::uint64_t usual_seeds = 1000;
#else
constexpr std::uint64_t usual_seeds = 30;
#endif
constexpr std::size_t partitions = 3;

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoull(value) : otherwise;
}

std::uint64_t field(const std::string& record, const std::string& name) {
  return std::stoull(record.substr(record.rfind('"' + name + "\":") + name.size() + 3));
}

void expect_same(const Tables& found, const Tables& expected) {
  EXPECT_EQ(found.players, expected.players);
  EXPECT_EQ(found.subgroups, expected.subgroups);
}

void damage_a_checkpoint(FaultyDisk& disk, Luck& dice) {
  const auto names = disk.names("checkpoint-");
  if (names.empty()) return;
  const std::string& name = names[dice.below(names.size())];
  disk.flip_byte(name, dice.below(disk.bytes(name).size()));
}

void step_any_thread(Machine& machine, Luck& dice) {
  const std::uint64_t roll = dice.below(100);
  machine.now += static_cast<TimeMs>(dice.below(500));
  roll < 55 ? machine.drive() : roll < 90 ? machine.commit() : machine.keep_house();
}

// Three machines share a pool on a broker.
class Cluster {
 public:
  explicit Cluster(std::uint64_t seed) : dice_(seed), script_(dice_), broker_(partitions) {
    broker_.events_per_read_max = 1 + dice_.below(8);
    const std::uint64_t fault_percent = dice_.below(6);
    for (std::size_t index = 0; index < busy_.size(); ++index) {
      Machine& machine = machines_.emplace_back(&broker_, script_.settings);
      machine.settings.standby = dice_.percent(70);
      machine.mischief.dice = Luck(dice_.below(UINT64_MAX));
      machine.mischief.fault_percent = fault_percent;
      machine.mischief.meanwhile = [this, index](bool in_commit) { meanwhile(index, in_commit); };
      start(index);
    }
  }

  void run() {
    while (produced_ < script_.events.size() && !testing::Test::HasFailure()) act();
    calm_down();
    if (!testing::Test::HasFailure()) check();
  }

 private:
  enum class Busy : std::uint8_t { no, with_own_threads, beside_the_driver };

  void start(std::size_t index) {
    machines_[index].start(believes_[index] = index == owner_);
    seen_[index] = 0;
  }

  void produce() {
    if (produced_ == script_.events.size()) return;
    const Script::Event& event = script_.events[produced_++];
    broker_.produce(event.bytes, event.lane % partitions);
  }

  template <typename Work>
  void occupy(std::size_t index, Busy how, const Work& work) {
    const Busy before = std::exchange(busy_[index], how);
    work(machines_[index]);
    busy_[index] = before;

    const Machine& machine = machines_[index];
    if (!machine.is_running() || machine.mischief.dead) return;
    ASSERT_NE(machine.status().state, PoolState::stopped) << machine.status().trouble;
    if (const auto pool = machine.snapshot()) {
      ASSERT_GE(pool->totals.seq, std::exchange(seen_[index], pool->totals.seq));
      ASSERT_LE(pool->totals.seq, broker_.messages(Topic::rated).size())
          << "it shows the uncommitted";
    }
  }

  void step(std::size_t index) {
    if (busy_[index] != Busy::no) return;
    if (dice_.percent(10)) {
      return occupy(index, Busy::beside_the_driver, [](Machine& machine) { machine.keep_house(); });
    }
    occupy(index, Busy::with_own_threads,
           [this](Machine& machine) { step_any_thread(machine, dice_); });
  }

  void meanwhile(std::size_t index, bool in_commit) {
    if (calm_) return;
    while (dice_.percent(30)) step(dice_.below(busy_.size()));
    if (busy_[index] != Busy::beside_the_driver || !in_commit || !believes_[index]) return;
    // Matches are rated while an operator's work is being committed.
    produce();
    occupy(index, Busy::with_own_threads, [](Machine& machine) { machine.drive(); });
  }

  void act() {
    const std::size_t index = dice_.below(busy_.size());
    Machine& machine = machines_[index];
    const std::uint64_t roll = dice_.below(1000);
    if (machine.mischief.dead) {
      machine.kill();
      if (dice_.percent(50)) machine.disk->lose_power();
      if (dice_.percent(15)) machine.disk->wipe();
      if (dice_.percent(15)) damage_a_checkpoint(*machine.disk, dice_);
      start(index);
    } else if (roll < 110) {
      produce();
    } else if (roll < 125) {
      machine.mischief.calls_to_live = static_cast<std::int64_t>(dice_.below(30));
    } else if (roll < 128) {
      occupy(index, Busy::with_own_threads, [](Machine& leaving) { leaving.drain(); });
      start(index);
    } else if (roll < 136) {
      machine.set_owner(believes_[owner_ = index] = true);  // The old owner does not hear yet.
    } else if (roll < 180) {
      machine.set_owner(believes_[index] = index == owner_);
    } else if (roll < 190) {
      occupy(owner_, Busy::beside_the_driver, [this](Machine& owner) { script_.operate(owner); });
    } else if (roll < 200) {
      broker_.compact(Topic::names);
    } else if (roll < 230) {
      broker_.deliver_late_commit();
    } else {
      step(dice_.percent(50) ? owner_ : index);
    }
  }

  void calm_down() {
    calm_ = true;
    for (std::size_t index = 0; index < busy_.size(); ++index) {
      Machine& machine = machines_[index];
      machine.mischief.fault_percent = 0;
      machine.mischief.calls_to_live = -1;
      machine.mischief.dead ? start(index) : machine.set_owner(index == owner_);
      if (index != owner_) machine.settle();
    }
    Machine& owner = machines_[owner_];
    // An owner that was fenced learns of it only when it next commits.
    broker_.produce("not a match");
    owner.settle();
    if (script_.has_open_action()) script_.operate(owner);
    owner.settle();
    for (Machine& machine : machines_) machine.settle();
    ASSERT_EQ(owner.status().state, PoolState::rating) << owner.status().trouble;
    ASSERT_FALSE(script_.has_open_action());
  }

  void check() {
    std::vector<std::string> order;
    for (const auto& message : broker_.messages(Topic::rated)) {
      if (message.value.starts_with(R"({"amendment")")) continue;
      order.push_back(message.key);
      ASSERT_EQ(field(message.value, "seq"), order.size());
    }
    for (const auto& [id, event] : script_.matches) {
      const auto times = std::ranges::count(order, id);
      EXPECT_TRUE(times == 1 || (times == 0 && script_.is_void(id)))
          << id << " was rated " << times << " times";
    }
    const PoolTotals totals = machines_[owner_].snapshot()->totals;
    EXPECT_EQ(totals.rated, order.size());
    EXPECT_EQ(totals.rejected, broker_.messages(Topic::rejected).size());
    EXPECT_EQ(totals.rated + totals.duplicates + totals.rejected, script_.events.size() + 1);

    std::map<std::string, std::pair<std::uint64_t, Seq>> versions;
    for (const auto& message : broker_.messages(Topic::skills)) {
      if (message.value.empty()) continue;
      const std::pair version(field(message.value, "revision"), field(message.value, "seq"));
      EXPECT_GE(version, std::exchange(versions[message.key], version)) << message.value;
    }

    const Tables expected = script_.expected(order);
    expect_same(Tables::of(broker_), expected);
    Machine& newcomer = machines_.emplace_back(&broker_, script_.settings);
    newcomer.settings.standby = true;
    newcomer.start(false);
    newcomer.settle();
    for (const Machine& machine : machines_) {
      if (!machine.settings.standby && &machine != &machines_[owner_]) continue;
      ASSERT_TRUE(machine.snapshot()) << machine.status().trouble;
      expect_same(machine.tables(), expected);
    }
  }

  Luck dice_;
  Script script_;
  FakeBroker broker_;
  std::deque<Machine> machines_;
  std::array<Busy, 3> busy_{};
  std::array<bool, 3> believes_{};  // That it is the owner.
  std::array<Seq, 3> seen_{};
  std::size_t owner_ = 0;
  std::size_t produced_ = 0;
  bool calm_ = false;
};

// One embedded process, and a client that sends again whatever was not acknowledged.
class Embedded {
 public:
  explicit Embedded(std::uint64_t seed)
      : dice_(seed), script_(dice_), machine_(nullptr, script_.settings) {
    machine_.mischief.dice = Luck(dice_.below(UINT64_MAX));
    machine_.mischief.fault_percent = dice_.below(4);
    machine_.segment_bytes = 200 + dice_.below(4000);
    machine_.start();
  }

  void run() {
    while (acknowledged_ < script_.events.size() && !testing::Test::HasFailure()) act();
    machine_.mischief.fault_percent = 0;
    for (int restarts = 0; restarts < 2 && !testing::Test::HasFailure(); ++restarts) {
      restart();
      machine_.settle();
      ASSERT_EQ(machine_.status().state, PoolState::rating) << machine_.status().trouble;
      if (script_.has_open_action()) script_.operate(machine_);
      check();
    }
  }

 private:
  void restart() {
    machine_.kill();
    if (dice_.percent(70)) machine_.disk->lose_power();
    if (machine_.settings.journal_horizon == 0 && dice_.percent(20)) {
      damage_a_checkpoint(*machine_.disk, dice_);
    }
    machine_.start();
    waiting_.clear();
    sent_ = acknowledged_;
  }

  void send() {
    std::vector<std::string_view> events;
    for (std::uint64_t left = 1 + dice_.below(5); left > 0 && sent_ < script_.events.size();
         --left) {
      events.push_back(script_.events[sent_++].bytes);
    }
    waiting_.push_back(*machine_.inbox().post(events, machine_.now));
  }

  void hear() {
    while (!waiting_.empty()) {
      const auto fates = machine_.inbox().await(*waiting_.front(), {});
      if (!fates) return;
      waiting_.pop_front();
      for (const Fate& fate : **fates) {
        ++acknowledged_;
        if (fate.kind == Fate::Kind::rejected) continue;
        EXPECT_EQ(promised_.try_emplace(fate.id, fate.seq).first->second, fate.seq);
      }
    }
  }

  void act() {
    const std::uint64_t roll = dice_.below(1000);
    if (machine_.mischief.dead) {
      restart();
    } else if (roll < 120) {
      send();
    } else if (roll < 150) {
      machine_.mischief.calls_to_live = static_cast<std::int64_t>(dice_.below(30));
    } else if (roll < 155) {
      machine_.drain();
      restart();
    } else if (roll < 175) {
      script_.operate(machine_);
    } else {
      step_any_thread(machine_, dice_);
    }
    ASSERT_NE(machine_.status().state, PoolState::stopped) << machine_.status().trouble;
    hear();
  }

  void check() {
    const auto pool = machine_.snapshot();
    std::map<Seq, std::string> by_seq;
    for (const auto& [id, event] : script_.matches) {
      if (script_.is_void(id)) continue;
      const std::optional<Seq> seq = pool->seq_of(match_key(id));
      ASSERT_TRUE(seq) << id << " was acknowledged and lost";
      EXPECT_EQ(promised_.try_emplace(id, *seq).first->second, *seq);
      by_seq[*seq] = id;
    }
    std::vector<std::string> order;
    order.reserve(by_seq.size());
    for (const auto& [seq, id] : by_seq) order.push_back(id);
    expect_same(machine_.tables(), script_.expected(order));
  }

  Luck dice_;
  Script script_;
  Machine machine_;
  std::deque<std::shared_ptr<Inbox::Submission>> waiting_;
  std::size_t sent_ = 0;
  std::size_t acknowledged_ = 0;
  std::map<std::string, Seq> promised_;
};

template <typename World>
void simulate() {
  const std::uint64_t first = from_environment("SIMULATION_FIRST_SEED", 1);
  const std::uint64_t count = from_environment("SIMULATION_SEEDS", usual_seeds);
  for (std::uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("SIMULATION_FIRST_SEED=" + std::to_string(seed));
    World(seed).run();
  }
}

TEST(Simulation, AClusterRatesEachMatchOnceThroughEveryFault) { simulate<Cluster>(); }

// In these seeds another machine commits while the one taking over reads the journal and the names.
TEST(Simulation, AnOvertakenTakeoverIsNotMistakenForDamage) {
  for (const std::uint64_t seed : {4765, 14884}) Cluster(seed).run();
}

TEST(Simulation, AnEmbeddedPoolLosesNothingThatItAcknowledged) { simulate<Embedded>(); }

}  // namespace
}  // namespace teamskill
