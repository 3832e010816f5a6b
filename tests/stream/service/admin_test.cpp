// Running a ladder over the years. The simulation covers the same actions under faults.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/stream/service/machine.h"

namespace teamskill {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<json> lines_of(const std::string& text) {
  std::vector<json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(json::parse(line));
  return lines;
}

// The parameter says whether the pool is on a broker.
class Admin : public testing::TestWithParam<bool> {
 protected:
  Admin() { restart(); }

  void restart() {
    machine.start();
    machine.settle();
  }
  void restart_from_the_journal() {
    machine.kill();
    for (FaultyDisk* disk : {machine.disk.get(), &broker.checkpoint_disk()}) {
      machine.mischief.dead = false;
      for (const std::string& name : disk->names("checkpoint")) ASSERT_TRUE(disk->remove(name));
    }
    restart();
  }
  void play(const std::vector<std::string>& events) {
    if (!GetParam()) return void(machine.submit(events));
    for (const std::string& event : events) broker.produce(event);
    machine.settle();
  }
  json act(const std::string& action, const std::string& body) {
    const auto answer = machine.admin(action, body);
    if (!answer) ADD_FAILURE() << answer.error().message;
    machine.settle();
    return answer ? json::parse(*answer) : json();
  }
  std::string refusal(const std::string& action, const std::string& body) {
    const auto answer = machine.admin(action, body);
    return answer ? "it was not refused" : answer.error().message;
  }
  // In memory, in the output topics, and after either kind of restart.
  void expect_lasting(const Tables& expected) {
    EXPECT_EQ(machine.tables().players, expected.players);
    machine.settings.checkpoint_interval = 1;
    machine.drain();
    restart();
    EXPECT_EQ(machine.tables(), expected);
    restart_from_the_journal();
    EXPECT_EQ(machine.tables(), expected);
    if (GetParam()) {
      EXPECT_EQ(Tables::of(broker), expected);
    }
  }
  Tables plainly(const std::vector<std::string>& events) const {
    return rate_plainly(machine.settings.pool, events);
  }

  FakeBroker broker;
  Machine machine{GetParam() ? &broker : nullptr, test_settings("trueskill:allk-ev")};
  const std::string m1 = match_event("m1", "A", "B", 1);
  const std::string m2 = match_event("m2", "B", "C", 2);
  const std::string m3 = match_event("m3", "C", "D", 3);
};

INSTANTIATE_TEST_SUITE_P(, Admin, testing::Bool(),
                         [](const auto& run) { return run.param ? "Broker" : "Embedded"; });

TEST_P(Admin, AMatchVoidedTwiceAndSentAgainNeverHappened) {
  play({m1, m2, m3});
  const json answer = act("void", R"({"ids":["m1"],"reason":"cheating"})");
  EXPECT_EQ(answer["voided"], 1);
  EXPECT_EQ(answer["players_moved"], 4);
  EXPECT_EQ(answer["revision"], 1);
  EXPECT_EQ(act("void", R"({"ids":["m1"]})")["changed"], false);
  play({m1});
  EXPECT_EQ(machine.snapshot()->totals.revision, 1);
  expect_lasting(plainly({m2, m3}));
  play({m1});
  EXPECT_EQ(machine.snapshot()->totals.rejected, 2);

  if (!GetParam()) return;
  const json record = json::parse(broker.latest(Topic::rated).at("m1"));
  EXPECT_EQ(record["amendment"], "void");
  EXPECT_EQ(record["reason"], "cheating");
  EXPECT_EQ(json::parse(broker.latest(Topic::skills).at("D"))["revision"], 1);
}

TEST_P(Admin, OnlyThePlayersWhoMovedArePublishedAgain) {
  play({m1, m3, match_event("m4", "B", "A", 4)});
  const std::size_t published = broker.messages(Topic::skills).size();
  EXPECT_EQ(act("void", R"({"ids":["m4"]})")["players_moved"], 2);
  EXPECT_EQ(broker.messages(Topic::skills).size() - published, GetParam() ? 2 : 0);
  expect_lasting(plainly({m1, m3}));
}

TEST_P(Admin, AMatchVoidedBeforeItArrivesIsNeverRated) {
  EXPECT_EQ(act("void", R"({"ids":["m1"]})")["unseen"], json({"m1"}));
  restart();
  play({m1, m2});
  EXPECT_EQ(machine.snapshot()->totals.revision, 0);
  expect_lasting(plainly({m2}));
}

TEST_P(Admin, AMatchBehindTheDuplicateWindowCanBeVoided) {
  machine.settings.pool.duplicate_window = 1;
  restart();
  play({m1, m2, m3});
  EXPECT_EQ(act("void", R"({"ids":["m1"]})")["voided"], 1);
  play({m1});
  expect_lasting(plainly({m2, m3}));
}

TEST_P(Admin, ATimeRangeIncludesItsStartAndNotItsEnd) {
  play({m1, m2, m3});
  EXPECT_EQ(act("void", R"({"from":1700000060,"to":1700000180})")["voided"], 2);
  play({m2});
  expect_lasting(plainly({m3}));
}

TEST_P(Admin, ACorrectionKeepsItsPlaceAndMayBringANewPlayer) {
  play({m1, m2, m3});
  const std::string undated =
      R"({"id":"m2","teams":[{"players":["E"],"rank":1},{"players":["B"],"rank":2}]})";
  EXPECT_EQ(act("correct", "{}\n" + undated)["corrected"], 1);
  EXPECT_EQ(act("correct", "{}\n" + undated)["changed"], false);
  const std::string m4 = match_event("m4", "F", "E", 4);
  play({undated, m4});
  EXPECT_EQ(machine.snapshot()->totals.duplicates, 1);
  expect_lasting(plainly({m1, match_event("m2", "E", "B", 2), m3, m4}));
}

TEST_P(Admin, ADryRunShowsWhoWouldMoveAndWritesNothing) {
  play({m1, m2, m3});
  const Tables before = machine.tables();
  const std::size_t entries = broker.messages(Topic::journal).size();
  const std::string correction = match_event("m3", "newcomer", "C", 3);
  const json shown = act("correct", R"({"dry_run":true})" + ("\n" + correction));
  EXPECT_EQ(shown["changed"], false);
  EXPECT_EQ(act("void", R"({"ids":["m1"],"dry_run":true})")["players_moved"], 4);
  EXPECT_EQ(act("rebuild", R"({"model":"elo","dry_run":true})")["players_moved"], 4);
  EXPECT_EQ(act("season", R"({"name":"one","dry_run":true})")["players"], 4);
  EXPECT_EQ(act("erase", R"({"player":"A","dry_run":true})")["found"], true);
  EXPECT_EQ(act("import", "{\"dry_run\":true}\n{\"player\":\"A\",\"mu\":1}")["replaced"], 1);
  EXPECT_EQ(machine.tables(), before);
  EXPECT_EQ(machine.snapshot()->roster->size(), 4);
  EXPECT_EQ(broker.messages(Topic::journal).size(), entries);

  EXPECT_EQ(shown["largest_moves"].size(), 3);
  EXPECT_EQ(act("correct", "{}\n" + correction)["largest_moves"], shown["largest_moves"]);
}

TEST_P(Admin, ARebuildStandsWhenTheServiceIsStartedAsBefore) {
  play({m1, m2});
  const std::string rebuild = R"({"model":"elo","settings":{"mu":1000}})";
  EXPECT_EQ(act("rebuild", rebuild)["changed"], true);
  EXPECT_EQ(act("rebuild", rebuild)["changed"], false);
  restart();
  play({m3});
  PoolConfig elo;
  elo.models = {{"elo", "", {{"mu", "1000"}}}};
  expect_lasting(rate_plainly(elo, {m1, m2, m3}));

  machine.settings.pool = elo;
  restart();
  EXPECT_EQ(machine.status().state, PoolState::rating);
}

TEST_P(Admin, ARebuildAppliesChangedParametersToAllOfHistory) {
  play({m1, m2});
  machine.settings.pool.models.front().settings["beta"] = "9";
  restart();
  play({m3});
  act("void", R"({"ids":["m2"]})");
  EXPECT_NE(machine.tables(), plainly({m1, m3})) << "a void keeps each match's own parameters";
  act("rebuild", "");
  expect_lasting(plainly({m1, m3}));
}

TEST_P(Admin, AClosedSeasonKeepsItsTableAsItStood) {
  play({m1, m2, m3});
  const auto standing = lines_of(*machine.admin("export"));
  act("season", R"({"name":"spring","pull":0.5,"widen":1})");
  EXPECT_EQ(act("season", R"({"name":"spring"})")["changed"], false);
  const json reset = json::parse(machine.tables().players.at("A"));
  EXPECT_DOUBLE_EQ(reset["mu"], (standing[0]["mu"].get<double>() + 25) / 2);
  EXPECT_DOUBLE_EQ(reset["sigma"], 25.0 / 3);

  play({match_event("m4", "D", "A", 60 * 24 * 60)});
  act("void", R"({"ids":["m1"]})");
  expect_lasting(machine.tables());
  auto table = lines_of(*machine.admin("export", R"({"season":"spring"})"));
  ASSERT_EQ(table.size(), 4);
  for (std::size_t place = 0; place < table.size(); ++place) {
    EXPECT_EQ(table[place]["rank"], place + 1);
    EXPECT_LE(table[place]["rating"], table[place == 0 ? 0 : place - 1]["rating"]);
    const json& then =
        standing[static_cast<std::size_t>(table[place]["player"].get<std::string>()[0] - 'A')];
    for (const char* field : {"mu", "sigma", "matches", "last_played"})
      EXPECT_EQ(table[place][field], then[field]);
  }
}

TEST_P(Admin, AnErasedNameIsNowhereAndNobodyElseMoves) {
  const std::string name = "the-leader";
  play({match_event("m1", name + ",B", "C,D"), match_event("m2", name + ",B", "C,E")});
  act("season", R"({"name":"one"})");
  Tables others = machine.tables();
  ASSERT_EQ(others.players.erase(name), 1);
  ASSERT_EQ(others.subgroups.erase(R"(["B","the-leader"])"), 1);

  EXPECT_EQ(act("erase", R"({"player":"the-leader"})")["changed"], true);
  EXPECT_EQ(act("erase", R"({"player":"the-leader"})")["found"], false);
  for (const Topic topic : {Topic::skills, Topic::subgroups, Topic::names}) broker.compact(topic);
  expect_lasting(others);
  std::string everything =
      *machine.admin("export") + *machine.admin("export", R"({"season":"one"})");
  for (const std::string& file : machine.disk->names()) everything += machine.disk->bytes(file);
  for (const Topic topic : {Topic::skills, Topic::subgroups, Topic::names, Topic::journal}) {
    for (const auto& message : broker.messages(topic)) everything += message.key + message.value;
  }
  EXPECT_EQ(everything.find(name), std::string::npos);
  EXPECT_THAT(refusal("explain", R"({"player":"the-leader"})"), HasSubstr("no player"));

  play({match_event("m3", name, "F")});
  EXPECT_EQ(machine.tables().players.at(name),
            plainly({match_event("m3", name, "F")}).players.at(name));
  expect_lasting(machine.tables());
}

TEST_P(Admin, ImportedRatingsAreWhereMatchesStartFromEvenAfterAVoid) {
  const std::string file = "{}\nplayer,mu,sigma\nA,40,2\nZ,10,3\n";
  EXPECT_EQ(act("import", file)["imported"], 2);
  const Tables imported = machine.tables();
  EXPECT_EQ(json::parse(imported.players.at("Z"))["sigma"], 3);
  play({m1});
  EXPECT_GT(json::parse(machine.tables().players.at("A"))["mu"], 40);
  EXPECT_EQ(act("import", file)["changed"], false);
  act("void", R"({"ids":["m1"]})");
  expect_lasting(imported);
}

TEST_P(Admin, AFullExportCarriesOnExactly) {
  std::vector<std::string> history;
  for (int number = 0; number < 300; ++number) {
    const auto id = [number](const char* kind, int of) {
      return kind + std::to_string(number % of);
    };
    history.push_back(
        match_event(id("m", 1000), id("a", 3) + id(",b", 4), id("c", 5) + id(",d", 2), number));
  }
  Machine source(nullptr, test_settings("chemistry"));
  source.start();
  source.submit({history.begin(), history.begin() + 150});
  const std::string full = *source.admin("export", R"({"full":true})");
  EXPECT_THAT(refusal("import", "{}\n" + full), HasSubstr("model chemistry"));

  act("rebuild", R"({"model":"chemistry"})");
  EXPECT_THAT(refusal("import", "{}\n" + full.substr(full.find('\n') + 1)),
              HasSubstr("lines differ"));
  EXPECT_THAT(refusal("import", "{}\n" + full.substr(0, full.size() - 20)),
              HasSubstr("cannot be read"));
  act("import", "{}\n" + full);
  play(history);
  EXPECT_EQ(machine.snapshot()->totals.duplicates, 150);
  EXPECT_THAT(refusal("void", R"({"ids":["m7"]})"), HasSubstr("full import"));
  act("void", R"({"ids":["m200"]})");
  history.erase(history.begin() + 200);
  expect_lasting(rate_plainly(source.settings.pool, history));
}

TEST_P(Admin, AnExportThatIsYetToBeReadHoldsNobodyUp) {
  machine.settings.reader_lead_max = 1;
  machine.start();
  play({match_event("m0", "A", "B")});
  const AdminAnswer answer = *machine.begin_admin("export");
  for (int number = 1; number < 5; ++number) {
    play({match_event("m" + std::to_string(number), "C", "D")});
  }
  EXPECT_EQ(machine.snapshot()->totals.seq, 5);

  std::string text;
  EXPECT_TRUE(answer.stream([&](std::string_view bytes) { return !text.append(bytes).empty(); }));
  EXPECT_EQ(std::ranges::count(text, '\n'), 2) << "it is as of its moment";
}

TEST_P(Admin, ExplainTellsEachChangeWithItsCause) {
  act("import", "{\"reason\":\"old ladder\"}\n{\"player\":\"B\",\"mu\":30}");
  play({m1, m2, m3});
  act("season", R"({"name":"one"})");
  const auto story = lines_of(*machine.admin("explain", R"({"player":"B"})"));
  ASSERT_EQ(story.size(), 4);
  EXPECT_EQ(story[0]["reason"], "old ladder");
  EXPECT_EQ(story[1]["id"], "m1");
  EXPECT_EQ(story[1]["result"], "loss");
  EXPECT_GT(story[1]["win_probability"], 0.5);
  EXPECT_EQ(story[2]["result"], "win");
  EXPECT_EQ(story[3]["cause"], "season");
  for (std::size_t line = 1; line < story.size(); ++line) {
    EXPECT_EQ(story[line]["mu_before"], story[line - 1]["mu"]);
  }
  EXPECT_EQ(story.back()["mu"], json::parse(machine.tables().players.at("B"))["mu"]);
  EXPECT_THAT(lines_of(*machine.admin("explain", R"({"player":"B","limit":1})")),
              ElementsAre(story.back()));
}

TEST_P(Admin, ABadRequestNamesItsFaultAndChangesNothing) {
  play({m1});
  const std::vector<std::array<std::string, 3>> cases{
      {"void", "[", "JSON object"},
      {"void", "{\"ids\":" + std::string(100'000, '['), "JSON object"},
      {"void", "{}", "give `ids`"},
      {"void", R"({"ids":"m1"})", "array of ids"},
      {"void", R"({"ids":["m1"],"dryrun":true})", "`dryrun` is no argument"},
      {"void", R"({"ids":["m1"],"dry_run":"yes"})", "true or false"},
      {"void", R"({"from":"2020-01-01"})", "later time `to`"},
      {"void", R"({"from":"soon","to":"2030-01-01"})", "`from` must be a time"},
      {"correct", "{}", "no corrected match"},
      {"correct", "{}\n" + m2, "no match m2"},
      {"correct", "{}\n" + m1 + '\n' + m1, "line 2: this match is corrected twice"},
      {"correct", "{}\n" + match_event("m1", "A", "A"), "line 1"},
      {"rebuild", R"({"model":"eloo"})", "eloo"},
      {"rebuild", R"({"settings":{"betta":1}})", "betta"},
      {"import", "{}\n{\"player\":\"A\"}", "mu"},
      {"season", R"({"name":"one","pull":2})", "from 0 to 1"},
      {"season", "{}", "`name` must be given"},
      {"export", R"({"season":"none"})", "no season none"},
      {"erase", R"({"player":"Anna","reason":"Anna asked"})", "must not hold"},
  };
  for (const auto& [action, body, words] : cases)
    EXPECT_THAT(refusal(action, body), HasSubstr(words));
  EXPECT_EQ(machine.tables(), plainly({m1}));
  EXPECT_EQ(machine.snapshot()->totals.revision, 0);
}

TEST(AdminOnAStandby, ReadsAreAnsweredAndChangesAreSentToTheOwner) {
  FakeBroker broker;
  Machine owner(&broker);
  Machine standby(&broker);
  standby.settings.standby = true;
  broker.produce(match_event("m1", "A", "B"));
  owner.start();
  owner.settle();
  standby.start(false);
  standby.settle();

  EXPECT_EQ(*standby.admin("export"), *owner.admin("export"));
  EXPECT_EQ(standby.admin("erase", R"({"player":"A"})").error().kind, Refusal::Kind::not_here);
  ASSERT_TRUE(owner.admin("erase", R"({"player":"A"})"));
  standby.settle();
  EXPECT_THAT(*standby.admin("export"), Not(HasSubstr("\"A\"")));
}

}  // namespace
}  // namespace teamskill
