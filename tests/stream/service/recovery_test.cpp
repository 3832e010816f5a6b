// An embedded pool and the files that it leaves.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "stream/service/commands.h"
#include "stream/storage/journal.h"
#include "tests/stream/service/machine.h"

namespace teamskill {
namespace {

using testing::HasSubstr;

class Recovery : public testing::Test {
 protected:
  Recovery() { machine.segment_bytes = 1 << 20; }

  void restart() {
    machine.start();
    machine.settle();
  }
  // One commit for each.
  void play(int count) {
    for (; count > 0; --count) {
      const int number = static_cast<int>(events.size());
      events.push_back(match_event("m" + std::to_string(number), "a,p" + std::to_string(number % 9),
                                   "b,q" + std::to_string(number % 4), number));
      ASSERT_EQ(machine.submit({events.back()}).front().seq, events.size());
    }
  }
  void expect_all_rated() {
    ASSERT_EQ(machine.status().state, PoolState::rating) << machine.status().trouble;
    EXPECT_EQ(machine.tables(), rate_plainly(machine.settings.pool, events));
  }
  void expect_stopped(const std::string& words) {
    EXPECT_EQ(machine.status().state, PoolState::stopped);
    EXPECT_THAT(machine.status().trouble, HasSubstr(words));
  }

  Machine machine{nullptr, test_settings("trueskill:allk-ev")};
  FaultyDisk& disk = *machine.disk;
  std::vector<std::string> events;
  const std::string journal = "journal-000000000000";
};

TEST_F(Recovery, EachSubmittedEventHearsItsFate) {
  restart();
  const std::string m1 = match_event("m1", "A", "B");
  const auto fates =
      machine.submit({m1, "{", m1, match_event("m1", "B", "A"), match_event("m2", "B", "A")});
  std::vector<std::string> heard;
  heard.reserve(fates.size());
  for (const Fate& fate : fates) {
    const char* kind = fate.kind == Fate::Kind::duplicate ? "again" : "";
    heard.push_back(fate.id + ' ' + std::to_string(fate.seq) + ' ' + kind +
                    std::string(fate.reason));
  }
  EXPECT_THAT(
      heard, testing::ElementsAre("m1 1 ", " 0 malformed", "m1 1 again", "m1 0 conflict", "m2 2 "));
}

TEST_F(Recovery, ATailTornAtAnyByteIsCut) {
  restart();
  play(3);
  const std::size_t whole = disk.bytes(journal).size();
  play(1);
  machine.kill();
  const std::string bytes = disk.bytes(journal);
  const std::string names = disk.bytes("names");
  for (std::size_t size = whole; size < bytes.size(); ++size) {
    disk.put(journal, bytes.substr(0, size));
    disk.put("names", names);
    events.resize(3);
    restart();
    expect_all_rated();
    play(1);
    restart();
    expect_all_rated();
  }
}

TEST_F(Recovery, DamageAtAnyByteBeforeTheLastCommitIsRefusedByName) {
  restart();
  play(2);
  const std::map<std::string, std::size_t> sizes{{journal, disk.bytes(journal).size()},
                                                 {"names", disk.bytes("names").size()}};
  play(1);
  for (const auto& [file, size] : sizes) {
    const std::string sound = disk.bytes(file);
    for (std::size_t position = 0; position < size; ++position) {
      disk.flip_byte(file, position);
      const std::string damaged = disk.bytes(file);
      restart();
      expect_stopped("disk/" + file + " is damaged at byte");
      EXPECT_EQ(disk.bytes(file), damaged) << "it must be left for repair";
      disk.put(file, sound);
    }
  }
}

TEST_F(Recovery, ADamagedCheckpointFallsBackToAnOlderOneAndThenToTheJournal) {
  machine.settings.checkpoint_interval = 10;
  restart();
  play(35);
  const auto checkpoints = disk.names("checkpoint-");
  ASSERT_EQ(checkpoints.size(), 2);
  machine.settings.checkpoint_interval = 30;
  for (const std::string& name : {checkpoints[1], checkpoints[0]}) {
    disk.flip_byte(name, disk.bytes(name).size() / 2);
    machine.start();
    while (machine.drive()) {
    }
    expect_all_rated();
  }
}

TEST_F(Recovery, AJournalThatLostWhatACheckpointHoldsIsRefused) {
  restart();
  play(2);
  const std::string shorter = disk.bytes(journal);
  play(2);
  machine.drain();
  disk.put(journal, shorter);
  restart();
  expect_stopped("the checkpoint at seq 4 does not fit the journal");
}

TEST_F(Recovery, LostNamesAreRefused) {
  restart();
  play(2);
  disk.put("names", "");
  restart();
  expect_stopped("names do not fit the journal");
}

TEST_F(Recovery, AFullDiskStallsThePoolUntilThereIsRoom) {
  restart();
  play(2);
  disk.full = true;
  events.push_back(match_event("late", "a", "newcomer", 9));
  const auto waiting =
      machine.inbox().post(std::array<std::string_view, 1>{events.back()}, machine.now);
  machine.settle();
  EXPECT_EQ(machine.status().state, PoolState::stalled);
  EXPECT_THAT(machine.status().trouble, HasSubstr("No space left"));
  EXPECT_FALSE(machine.inbox().await(**waiting, {}));
  EXPECT_EQ(machine.snapshot()->totals.seq, 2);

  disk.full = false;
  machine.settle();
  EXPECT_EQ((*machine.inbox().await(**waiting, {}).value()).front().seq, 3);
  restart();
  expect_all_rated();
}

TEST_F(Recovery, AHorizonBoundsTheJournalAndWhatCanBeVoided) {
  machine.segment_bytes = 500;
  machine.settings.checkpoint_interval = 5;
  machine.settings.journal_horizon = 20;
  restart();
  play(100);
  const std::size_t files = disk.names().size();
  play(200);
  EXPECT_LE(disk.names().size(), files + 2);
  restart();
  expect_all_rated();

  EXPECT_THAT(machine.admin("void", R"({"ids":["m200"]})").error().message,
              HasSubstr("reaches back"));
  ASSERT_TRUE(machine.admin("void", R"({"ids":["m280"]})"));
  events.erase(events.begin() + 280);
  restart();
  expect_all_rated();
}

TEST_F(Recovery, AnEntryLongerThanARecordIsSplit) {
  restart();
  std::string file = "{}\n";
  for (int player = 0; player < 40'000; ++player) {
    file += R"({"player":"imported-)" + std::to_string(player) + R"(","mu":30,"sigma":2})" + '\n';
  }
  ASSERT_TRUE(machine.admin("import", file));
  ASSERT_GT(disk.bytes(journal).size(), stored_record_bytes_max);
  restart();
  EXPECT_EQ(machine.snapshot()->ladder().totals().players, 40'000);
  EXPECT_EQ(machine.snapshot()->roster->find("imported-39999"), 39'999);
}

// Journals as another build of the program would have written them.
class Upgrade : public testing::Test {
 protected:
  // Copies a real journal, as if its mathematics had had this revision and given other ratings.
  void write_journal(std::uint32_t revisions_ago) {
    FakeBroker original;
    Machine writer(&original);
    original.produce(match_event("m1", "A", "B"));
    writer.start();
    writer.settle();
    expected = writer.tables();

    const auto from = original.connect(calm);
    auto reader = JournalReader::open(*from, {});
    std::deque<std::string> records;
    Cursor cursor;
    while (*reader->peek() != nullptr) {
      Entry entry = reader->take();
      if (entry.kind == EntryKind::matches) entry.mark.checksum += 1;
      if (entry.number == 1) {
        PoolCommand command = *decode_command(entry.body);
        std::get<Configure>(command.action).code_revision -= revisions_ago;
        TextBuffer body;
        encode_command(body, command);
        entry.body = body.view();
      }
      append_entry(records, cursor, entry.kind, entry.mark, {}, entry.body);
    }
    Transaction copy;
    for (const std::string& record : records) copy[Topic::journal].push_back({{}, record});
    for (const auto& names : original.messages(Topic::names))
      copy[Topic::names].push_back({names.key, names.value});
    const auto to = broker.connect(calm);
    ASSERT_TRUE(to->fence() && to->commit(copy));
  }

  Mischief calm;
  FakeBroker broker;
  Machine machine{&broker};
  Tables expected;
};

TEST_F(Upgrade, AReplayThatDivergesUnderTheSameMathematicsIsRefused) {
  write_journal(0);
  machine.start();
  machine.settle();
  EXPECT_EQ(machine.status().state, PoolState::stopped);
  EXPECT_THAT(machine.status().trouble, HasSubstr("gave other ratings"));
}

TEST_F(Upgrade, NewMathematicsRestatesWhatItHadToReplay) {
  write_journal(1);
  for (int starts = 0; starts < 2; ++starts) {
    machine.start();
    machine.settle();
    ASSERT_EQ(machine.status().state, PoolState::rating) << machine.status().trouble;
    EXPECT_EQ(machine.snapshot()->totals.revision, 1);
    EXPECT_EQ(Tables::of(broker), expected);
  }
}

std::string read_file(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

// Each folder was written by a released version, with scripts/make-state-fixture.sh.
TEST(StoredFormats, EveryFixtureStillOpens) {
  int opened = 0;
  for (const auto& fixture : std::filesystem::directory_iterator(TEAMSKILL_FIXTURES_DIR "/state")) {
    const std::filesystem::path& folder = fixture.path();
    SCOPED_TRACE(folder);
    std::string model;
    std::ifstream(folder / "model") >> model;
    const auto start = [&](std::string_view left_out) {
      auto machine = std::make_unique<Machine>(nullptr, test_settings(model));
      machine->settings.checkpoint_interval = 1;
      for (const auto& file : std::filesystem::directory_iterator(folder / "matches")) {
        const std::string name = file.path().filename();
        if (!name.starts_with(left_out)) machine->disk->put(name, read_file(file));
      }
      machine->start();
      machine->settle();
      EXPECT_EQ(machine->status().state, PoolState::rating) << machine->status().trouble;
      return machine;
    };

    const auto whole = start("nothing");
    EXPECT_EQ(whole->figures().checkpoints, 0) << "its own checkpoint was passed over";
    EXPECT_EQ(*whole->admin("export"), read_file(folder / "players.jsonl"));
    EXPECT_EQ(*whole->admin("export", R"({"season":"one"})"), read_file(folder / "season.jsonl"));

    // Replay checks itself against the journal's checksums, for as long as the mathematics is the
    // same.
    const auto replayed = start("checkpoint");
    EXPECT_EQ(replayed->snapshot()->totals.seq, whole->snapshot()->totals.seq);
    EXPECT_EQ(replayed->tables().players.size(), whole->tables().players.size());

    const auto imported = start("");
    ASSERT_TRUE(imported->admin("import", "{}\n" + read_file(folder / "full.jsonl")));
    EXPECT_EQ(imported->tables(), whole->tables());
    ++opened;
  }
  EXPECT_GT(opened, 0);
}

}  // namespace
}  // namespace teamskill
