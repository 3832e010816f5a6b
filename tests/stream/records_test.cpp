#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "stream/formats/event_decoder.h"
#include "stream/pool.h"
#include "stream/records/batch_records.h"
#include "stream/records/event_record.h"
#include "stream/records/metrics_record.h"
#include "stream/records/player_reader.h"

namespace teamskill {
namespace {

using nlohmann::json;
using testing::StartsWith;

constexpr std::string_view full_event = R"({"id":"m\"1","time":"2026-05-01T12:00:00.250Z",
  "mode":"slayer","teams":[
  {"players":["zoe",{"id":"bo","party":"x","stats":{"kills":3.1,"deaths":2}},{"id":"al","party":"x"}],
   "rank":7,"score":41,"side":"red"},
  {"players":["bot",{"id":"名前","weight":0.5,"quit":true},"ab"],"rank":2,"score":50}]})";

json parsed(const auto& write) {
  TextBuffer text;
  write(text);
  return json::parse(text.view());
}

void decode(std::string_view event, Batch& batch, const InputConfig& config = {}) {
  batch.events.push_back({.bytes = event});
  EventDecoder(config).decode(batch);
  ASSERT_TRUE(batch.rejections.empty()) << batch.rejections.front().message;
}

struct RatedBatch {
  RatedBatch(std::string_view event, const std::string& model)
      : pool(std::move(*Pool::create({.models = {{.name = model}}}))) {
    decode(event, batch, {.anonymous_ids = {"bot"}});
    pool.look_up(batch);
    pool.order(batch, no_time, false);
    pool.rate(batch, Detail::full, *make_workers(1));
    records.begin(batch, pool.ladders().front().model(), 3);
  }
  json rated() {
    return parsed([&](TextBuffer& text) { records.append_rated(text, 0); });
  }

  Pool pool;
  Batch batch;
  BatchRecords records;
};

TEST(RatedRecord, HoldsTheKnownTrueSkillNumbers) {
  RatedBatch duel(R"({"teams":[{"players":["b"],"rank":1},{"players":["a"],"rank":2}]})",
                  "trueskill");
  const json record = duel.rated();
  EXPECT_EQ(record["seq"], 1);
  EXPECT_EQ(record["model"], "trueskill");
  EXPECT_TRUE(record.at("id").is_null());
  EXPECT_TRUE(record.at("time").is_null());
  EXPECT_NEAR(record["quality"], 0.447, 1e-3);
  const json& winner = record["teams"][0]["players"][0];
  EXPECT_EQ(winner["mu_before"], 25);
  EXPECT_NEAR(winner["mu"], 29.396, 1e-3);
  EXPECT_NEAR(winner["sigma"], 7.171, 1e-3);
}

TEST(RatedRecord, KeepsTheEventsOrderAndMarksAnonymousSeats) {
  const json record = RatedBatch(full_event, "trueskill").rated();
  std::vector<std::string> names;
  for (const json& team : record["teams"]) {
    for (const json& seat : team["players"]) {
      names.push_back(seat["player"]);
      EXPECT_EQ(seat.contains("anonymous"), seat["player"] == "bot");
    }
  }
  EXPECT_THAT(names, testing::ElementsAre("zoe", "bo", "al", "bot", "名前", "ab"));
  EXPECT_EQ(record["id"], "m\"1");
  EXPECT_EQ(record["time"], "2026-05-01T12:00:00.250Z");
  EXPECT_EQ(record["teams"][0]["rank"], 7);
}

TEST(RatedRecord, StaysWithinItsBoundWhenEveryIdNeedsEscapes) {
  json event{{"id", std::string(id_bytes_max, '\x01')}};
  for (int team = 0; team < 50; ++team) {
    const std::string name = std::string(250, team % 2 == 0 ? '\x02' : 'x') + std::to_string(team);
    event["teams"].push_back({{"players", {name}}, {"rank", -1.2345678901234567e-300 * team}});
  }
  const std::string bytes = event.dump();
  RatedBatch match(bytes, "trueskill");
  TextBuffer text;
  match.records.append_rated(text, 0);
  EXPECT_LE(text.size(), rated_bytes_max(match.batch, 0));
  EXPECT_GT(2 * text.size(), rated_bytes_max(match.batch, 0));
}

TEST(PlayerRecord, IsTheSameFromABatchAsFromTheTable) {
  RatedBatch match(full_event, "chemistry");
  match.rated();
  const std::size_t seat = 0;
  const json record = parsed([&](TextBuffer& text) { match.records.append_player(text, seat); });
  const Ladder& ladder = match.pool.ladders().front();
  const PlayerState& row = match.batch.rated[0].after[seat];
  EXPECT_EQ(record, parsed([&](TextBuffer& text) {
              PlayerWriter(ladder.model(), *ladder.vocabulary(), 3)
                  .append_json(text, match.batch.names[seat].text(), row);
            }));
  EXPECT_EQ(record["mu"], row.belief.mean);
  EXPECT_EQ(record["rating"], conservative_rating(row.belief));
  EXPECT_EQ(record["revision"], 3);
  EXPECT_EQ(record["modes"]["slayer"]["matches"], 1);
}

TEST(PlayerRecord, AgesOnlyWhenAsked) {
  const auto model = make_model({.name = "glicko"});
  const Vocabulary vocabulary;
  PlayerWriter writer(**model, vocabulary, 0);
  const PlayerState row{.last_played = 0, .matches = 9, .belief = {1500, 2500}};
  const json stored = parsed([&](TextBuffer& text) { writer.append_json(text, "a", row); });
  const json aged = parsed([&](TextBuffer& text) {
    writer.append_json(text, "a", row, {.at = 365 * ms_per_day, .rank = 4});
  });
  EXPECT_EQ(stored["sigma"], 50);
  EXPECT_FALSE(stored.contains("rank"));
  EXPECT_GT(aged["sigma"], 50);
  EXPECT_EQ(aged["rank"], 4);
}

TEST(SubgroupRecord, IsKeyedByItsSortedMembers) {
  RatedBatch match(full_event, "trueskill:allk-ev");
  ASSERT_EQ(match.batch.rated[0].subgroups.size(), 1U);
  const SubgroupChange& party = match.batch.rated[0].subgroups.front();
  const json key =
      parsed([&](TextBuffer& text) { match.records.append_subgroup_key(text, party); });
  const json record = parsed([&](TextBuffer& text) { match.records.append_subgroup(text, party); });
  EXPECT_EQ(key, json::array({"al", "bo"}));
  EXPECT_EQ(record["players"], key);
  EXPECT_EQ(record["mu"], party.state.belief.mean);
}

TEST(EventRecord, DecodesToTheSameMatch) {
  for (const bool lower_score_wins : {false, true}) {
    const InputConfig config{.lower_score_wins = lower_score_wins};
    Batch first;
    decode(full_event, first, config);
    TextBuffer text;
    EventWriter({.lower_score_wins = lower_score_wins})
        .append(text, first.list, first.list.matches[0], first.origins[0].id, first.names);
    Batch second;
    decode(text.view(), second, config);
    EXPECT_EQ(second.origins[0].id, first.origins[0].id);
    EXPECT_EQ(second.origins[0].key.content, first.origins[0].key.content) << text.view();
    EXPECT_EQ(json::parse(text.view())["teams"][0]["players"][0], "zoe");
  }
}

TEST(RejectionRecord, IsValidAndBoundedWhateverTheEvent) {
  const std::string bytes = "\xFF" + std::string(rejected_event_bytes_max - 2, '"') + "名前";
  const json record = parsed([&](TextBuffer& text) {
    append_rejection(text, {.reason = "malformed", .message = "bad \xC3"}, {bytes, {2, 70}});
  });
  EXPECT_EQ(record["event"], "\uFFFD" + std::string(rejected_event_bytes_max - 2, '"'));
  EXPECT_EQ(record["truncated"], true);
  EXPECT_EQ(record["event_bytes"], bytes.size());
  EXPECT_EQ(record["partition"], 2);
  EXPECT_EQ(record["offset"], 70);
}

TEST(MetricsRecord, HasNullForWhatNoMatchDefines) {
  const ScoreWindow draws{.from_seq = 5, .to_seq = 6, .rated = 2};
  EXPECT_EQ(parsed([&](TextBuffer& text) { append_metrics_window(text, "elo", draws); }),
            json::parse(R"({"model":"elo","from_seq":5,"to_seq":6,"matches":2,"scored":0,
              "accuracy":null,"log_loss":null,"brier":null,"calibration_error":null,
              "close_accuracy":null,"pair_error":null})"));
}

auto fields_of(const PlayerState& row) {
  return std::tuple(row.belief.mean, row.belief.variance, row.points, row.matches, row.last_played);
}

TEST(PlayerReader, ReadsBackBothOfOurFormats) {
  const auto model = make_model({.name = "trueskill"});
  const Vocabulary vocabulary;
  PlayerWriter writer(**model, vocabulary, 0);
  const PlayerState row{
      .last_played = 1234, .matches = 9, .points = 0.1F, .belief = {-1.0 / 3, 49}};
  const std::vector<std::string> names{"=cmd|'x'", "a,\"b\"\nc", " lead", "'=", "-5", "名前;"};
  TextBuffer lines;
  TextBuffer csv;
  csv.append(PlayerWriter::csv_header);
  for (const std::string& name : names) {
    writer.append_json(lines, name, row);
    lines.append('\n');
    csv.append("\r\n");
    writer.append_csv(csv, name, row);
  }
  for (const TextBuffer* text : {&lines, &csv}) {
    const auto ratings = read_player_records(text->view());
    ASSERT_TRUE(ratings) << ratings.error().message;
    ASSERT_EQ(ratings->size(), names.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
      PlayerState read;
      (*ratings)[index].apply(read);
      EXPECT_EQ((*ratings)[index].player, names[index]);
      EXPECT_EQ(fields_of(read), fields_of(row));
    }
  }
}

TEST(PlayerReader, NeedsOnlyAPlayerAndAMean) {
  for (const std::string_view text :
       {R"({"player":42,"mu":30,"sigma":null,"x":[]})", "[{\n\"player\":42,\n\"mu\":30}\n]",
        "\xEF\xBB\xBFMu;Player\n\n;\n30;42"}) {
    const auto ratings = read_player_records(text);
    ASSERT_TRUE(ratings) << ratings.error().message;
    ASSERT_EQ(ratings->size(), 1U);
    PlayerState row{.belief = {25, 4}};
    ratings->front().apply(row);
    EXPECT_EQ(ratings->front().player, "42");
    EXPECT_EQ(row.belief.variance, 4);
    EXPECT_EQ(row.points, 24);
  }
}

TEST(PlayerReader, ReadsCsvAsSpreadsheetsSaveIt) {
  for (const std::string_view text : {
           "Ladder, spring\r\n\r\nPlayer;Mu;Sigma;Last played;\r\na;1.531,5;NA;01.02.2024;\r\n"
           ";;;\r\nb;2;3;13.02.2024;",
           "player|mu|last_played\ra|1531.5|2/1/24\rplayer|mu|last_played\rb|2|2/13/24",
           "# Ratings\nplayer\tmu\tlast_played\na\t1,531.5\t45323\nb\t2\t45335\n",
       }) {
    const auto ratings = read_player_records(text);
    ASSERT_TRUE(ratings) << ratings.error().message;
    ASSERT_EQ(ratings->size(), 2U) << text;
    EXPECT_EQ(ratings->front().mu, 1531.5);
    EXPECT_FALSE(ratings->front().sigma);
    EXPECT_EQ(ratings->front().last_played, 1'706'745'600'000) << text;
  }
}

TEST(PlayerReader, NamesTheLineAndTheCause) {
  for (const auto& [text, start] : std::vector<std::pair<std::string_view, std::string>>{
           {"{\"player\":\"a\",\"mu\":1}\n\n{\"player\":\"b\"}", "3: mu is missing"},
           {"{\"player\":\"a\",\"mu\":1}\n{\"player\":\"a\",\"mu\":2}",
            "2: this player is already on line 1"},
           {R"({"player":"a","mu":1,"sigma":-1})", "1: sigma must be"},
           {R"({"player":"a","mu":true})", "1: mu must be"},
           {R"({"player":1.5,"mu":1})", "1: player must be"},
           {R"({"player":"a","mu":1,"matches":1.5})", "1: matches must be"},
           {R"({"player":"a","mu":1,"last_played":"soon"})", "1: last_played must be"},
           {R"({"player":"a")", "1: not a JSON object"},
           {"name,rating\na,1", "1: cannot read CSV with the header \"name,rating\": it needs"},
           {"Ladder\n\nplayer;mu\na;1.500", "4: mu \"1.500\" could be a decimal or thousands"},
           {"player,mu,last_played\na,1,01/02/2024", "2: last_played \"01/02/2024\" could be day"},
           {"player,mu\n\"a\nb\",1\nc,inf", "4: mu must be"},
           {"[\n{\"player\":\"a\",\"mu\":1},\n{", "3: not valid JSON"},
           {"", "1: the file holds no player"},
           {"player,mu\n", "1: the file holds no player"},
           {"player,mu\na,1,5", "2: the row has more cells"}}) {
    const auto ratings = read_player_records(text);
    ASSERT_FALSE(ratings) << text;
    EXPECT_THAT(ratings.error().message, StartsWith(start));
  }
}

}  // namespace
}  // namespace teamskill
