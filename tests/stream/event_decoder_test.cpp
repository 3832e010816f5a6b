#include "stream/formats/event_decoder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "tests/stream/decoded.h"

namespace teamskill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Table = std::map<std::string, std::vector<std::string>>;

// The tests write ' for ".
struct Decoded {
  explicit Decoded(std::vector<std::string> texts, const InputConfig& config = {})
      : events(std::move(texts)) {
    for (std::string& event : events) {
      std::ranges::replace(event, '\'', '"');
      batch.events.push_back({.bytes = event, .place = {}});
    }
    EventDecoder(config).decode(batch);
  }

  std::vector<std::string> events;
  Batch batch;
};

std::string decode(const std::string& event, const Table& settings = {}) {
  return show(Decoded({event}, *InputConfig::from_table(settings)).batch).front();
}

std::string duel(const std::string& first, const std::string& second,
                 const std::string& more = "") {
  return "{" + more + "'teams':[{'players':['a']," + first + "},{'players':['b']," + second + "}]}";
}

std::string with_players(const std::string& first, const std::string& second = "'z'") {
  return "{'id':'m','teams':[{'players':[" + first + "],'rank':1},{'players':[" + second +
         "],'rank':2}]}";
}

std::uint32_t content(const std::string& event) {
  return Decoded({event}).batch.origins.at(0).key.content;
}

const std::string full_event =
    "{'id':'m-1001','time':'2026-05-01T12:00:00Z','mode':'slayer','tags':{'event':'open','n':7},"
    "'teams':[{'players':[{'id':'di','weight':0.5,'party':'p7','stats':{'kills':10,'deaths':3}},"
    "'cy'],'rank':2,'score':41},{'players':['bo','ana'],'rank':1,'score':50,'side':'red'}]}";

TEST(EventDecoder, ReadsEveryFieldInCanonicalOrder) {
  InputConfig config;
  config.tags = {"n", "absent", "event"};
  const Decoded decoded({full_event}, config);
  const Batch& batch = decoded.batch;
  EXPECT_THAT(show(batch), ElementsAre("m-1001 2026-05-01T12:00:00Z slayer: ana,bo #1 =50 @red / "
                                       "cy,di*0.5&1(deaths=3)(kills=10) #2 =41"));
  EXPECT_THAT(batch.tags, ElementsAre("7", "", "open"));
  EXPECT_EQ(batch.list.teams[0].listed, 1);
  EXPECT_EQ(batch.list.seats[0].listed, 1);
  EXPECT_TRUE(batch.origins[0].key.same_id(match_key("m-1001")));
}

TEST(EventDecoder, IgnoresUnknownFieldsAndNulls) {
  EXPECT_EQ(decode(duel("'rank':1,'score':null", "'rank':2,'x':[{'y':1e999}]",
                        "'id':null,'time':null,'tags':7,'x':{'teams':[]},'x':1,")),
            "a #1 / b #2");
}

TEST(EventDecoder, KeepsIdsExactly) {
  EXPECT_EQ(decode(with_players("123456789012345678901234567890,-7,{'id':9007199254740993}")),
            "m: -7,123456789012345678901234567890,9007199254740993 #1 / z #2");
  EXPECT_EQ(decode(with_players(R"('\u00e9\'\\', ' x ' , {'\u0069d' : '007'})")),
            "m:  x ,007,é\"\\ #1 / z #2");
  EXPECT_EQ(decode(with_players("42", "'42'")), "invalid: player \"42\" is in the match twice");
}

TEST(EventDecoder, ReadsTimesOfEveryKind) {
  for (const std::string time : {"1777593600", "1777593600000", "1777593600.0", "'2026-05-01'"}) {
    EXPECT_EQ(decode(duel("'rank':1", "'rank':2", "'time':" + time + ",")),
              "2026-05-01T00:00:00Z: a #1 / b #2");
  }
}

TEST(Results, RankDecidesThenOutcomeThenScore) {
  EXPECT_EQ(
      decode(duel("'rank':3,'score':1,'outcome':'loss'", "'rank':7,'score':9,'outcome':'win'")),
      "a #3 =1 / b #7 =9");
  EXPECT_EQ(decode(duel("'outcome':'win','score':1", "'outcome':'loss','score':9")),
            "a #1 =1 / b #2 =9");
  EXPECT_EQ(decode(duel("'score':1", "'score':9")), "a #2 =1 / b #1 =9");
  EXPECT_EQ(decode(duel("'score':4", "'score':4")), "a #1 =4 / b #1 =4");
  EXPECT_EQ(decode(duel("'score':1", "'score':9"), {{"lower_score_wins", {"true"}}}),
            "a #1 =-1 / b #2 =-9");
}

TEST(Results, OutcomesHaveManySpellings) {
  for (const auto& [won, lost] : std::vector<std::pair<std::string, std::string>>{
           {"'W'", "'L'"}, {"true", "false"}, {"'Victory'", "'Defeat'"}, {"1", "0"}}) {
    EXPECT_EQ(decode(duel("'outcome':" + lost, "'outcome':" + won)), "a #2 / b #1");
  }
  EXPECT_EQ(decode(duel("'outcome':'draw'", "'outcome':'1/2-1/2'")), "a #1 / b #1");
  EXPECT_EQ(decode(duel("'outcome':false,'score':2", "'outcome':false,'score':2")),
            "a #1 =2 / b #1 =2");
}

TEST(Results, AQuitterCountsInFullUnlessTheTeamWon) {
  const std::string quitter = "{'id':'q','weight':0.25,'quit':true}";
  EXPECT_EQ(decode(with_players(quitter)), "m: q*0.25! #1 / z #2");
  EXPECT_EQ(decode(with_players("'a'", quitter)), "m: a #1 / q! #2");
  EXPECT_EQ(decode("{'teams':[{'players':[" + quitter + "],'rank':1},{'players':['z'],'rank':1}]}"),
            "q! #1 / z #1");
}

TEST(Results, AnonymousIdsMayRepeatAndUnevenTeamsCanBeRefused) {
  EXPECT_EQ(decode(with_players("0,'a',0,0", "0,0,0"), {{"anonymous_ids", {"0"}}}),
            "m: 0?,0?,0? #2 / 0?,0?,0?,a #1");
  EXPECT_EQ(decode(with_players("'a','b'"), {{"refuse_uneven_teams", {"true"}}}),
            "invalid: uneven teams are refused: teams[0] has 2 and teams[1] has 1");
}

TEST(EventDecoder, NamesTheFieldAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{}", "teams: a match needs at least 2, and this has 0"},
      {"{'teams':[{'players':['a'],'rank':1}]}", "teams: a match needs at least 2, and this has 1"},
      {"{'teams':{}}", "teams must be a list"},
      {"{'teams':[1,2]}", "teams[0] must be an object"},
      {"{'teams':[{'players':'a'}]}", "teams[0].players must be a list"},
      {with_players("'a'", ""), "teams[1] has no players"},
      {with_players("'a','a'"), "player \"a\" is in the match twice"},
      {with_players("'a'", "'a'"), "player \"a\" is in the match twice"},
      {with_players("'a',''"), "teams[0].players[1].id is missing or empty"},
      {with_players("{'weight':1}"), "teams[0].players[0].id is missing or empty"},
      {with_players("1.5"), "teams[0].players[0] must be a string or an integer, not 1.5"},
      {with_players("null"), "teams[0].players[0].id is missing or empty"},
      {with_players("'a'", "{'id':'b','weight':-1}"),
       "teams[1].players[0].weight must be a number from 0 to 1, not -1"},
      {with_players("{'id':'a','weight':0}"), "teams[0]: every player's weight is 0"},
      {with_players("{'id':'a','quit':'soon'}"),
       "teams[0].players[0].quit must be true or false, not \"soon\""},
      {with_players("{'id':'a','stats':{'k':1e40}}"),
       "teams[0].players[0].stats.\"k\" must be a number within 1e15 of zero, not 1e40"},
      {with_players("{'id':'a','stats':{'k':1,'k':2}}"),
       "teams[0].players[0].stats has \"k\" twice"},
      {duel("'x':1", "'x':1"), "the match has no result"},
      {duel("'rank':1", "'score':1"), "teams[1].rank is missing"},
      {duel("'rank':1,'rank':2", "'rank':2"), "teams[0].rank is given twice"},
      {duel("'rank':1", "'rank':1e999"), "teams[1].rank must be a number"},
      {duel("'score':'NaN'", "'score':1"), "teams[0].score must be a number"},
      {duel("'outcome':'win'", "'outcome':'win'"), "every team's outcome is a win"},
      {duel("'outcome':'loss'", "'outcome':'loss'"), "every team's outcome is a loss"},
      {duel("'outcome':'win'", "'outcome':'draw'"), "only one team's outcome is a draw"},
      {duel("'outcome':'win'", "'outcome':'dnf'"), "teams[1].outcome must be win, loss or draw"},
      {duel("'rank':1", "'rank':2", "'time':'noon',"), "time must be a date"},
      {duel("'rank':1", "'rank':2", "'time':1777651200000000,"), "time must be epoch seconds"},
      {duel("'rank':1", "'rank':2", "'id':[1],"), "id must be a single value"}};
  for (const auto& [event, message] : cases) {
    EXPECT_THAT(decode(event), StartsWith("invalid: " + message)) << event;
  }
}

TEST(EventDecoder, RejectsBrokenJsonWhereverItIs) {
  const std::string good = duel("'rank':1", "'rank':2");
  for (const std::string& event : {std::string(" "), std::string("[]"), std::string("7"),
                                   good + good, good + "x", good + "}", good + ","}) {
    EXPECT_THAT(decode(event), StartsWith("malformed: ")) << event;
  }
  for (const std::string value :
       {"01", "1.", "-", "+1", "NaN", "tru", "nulll", "[1,]", "[1 2]", "[}", "{'a'}", "{'a':1,}",
        "'a':1", "'\\x'", "'\\ud800'", "'\t'", "'\xff'"}) {
    EXPECT_THAT(decode(duel("'rank':1", "'rank':2", "'unread':" + value + ",")),
                StartsWith("malformed: "))
        << value;
  }
  for (std::size_t size = 0; size < full_event.size(); ++size) {
    EXPECT_THAT(decode(full_event.substr(0, size)), StartsWith("malformed: ")) << size;
  }
}

TEST(EventDecoder, IsNotMisledByTheBytesAfterAnEvent) {
  for (const std::string cut : {R"({"x":{})", R"({"x":[{})", R"({"teams":[{"players":[{})"}) {
    for (const char next : std::string(",]}\"1")) {
      const std::string text = cut + std::string(event_padding_bytes, next);
      Batch batch;
      batch.events.push_back({.bytes = {text.data(), cut.size()}, .place = {}});
      batch.events_padded = true;
      EventDecoder().decode(batch);
      EXPECT_THAT(show(batch), ElementsAre(StartsWith("malformed: "))) << text;
    }
  }
}

TEST(EventDecoder, HoldsToItsLimits) {
  const auto named = [](std::size_t bytes) {
    return with_players("'" + std::string(bytes, 'x') + "'");
  };
  EXPECT_THAT(decode(named(id_bytes_max)), StartsWith("m: "));
  EXPECT_EQ(decode(named(id_bytes_max + 1)),
            "oversized: teams[0].players[0].id has 257 bytes, and the limit is 256");

  std::string players = "1";
  for (std::size_t i = 2; i < match_players_max; ++i) players += "," + std::to_string(i);
  EXPECT_THAT(decode(with_players(players)), StartsWith("m: 1,10,100,1000,1001,"));
  EXPECT_THAT(decode(with_players(players + ",0")), StartsWith("oversized: the match has 10001"));

  std::string event = with_players("'a'");
  event.resize(event_bytes_max, ' ');
  EXPECT_THAT(decode(event), StartsWith("m: "));
  EXPECT_THAT(decode(event + " "), StartsWith("oversized: "));
  EXPECT_EQ(decode("{'x':" + std::string(50'000, '[') + std::string(50'000, ']') + "}"),
            "oversized: the event nests deeper than 64 levels");
}

TEST(EventDecoder, ARejectionKeepsTheIdAndLeavesNothingBehind) {
  const Decoded decoded(
      {"{'teams':[{'rank':'x'}],'id':'late'}", with_players("'a'", "'a'"), with_players("'a'")});
  EXPECT_EQ(decoded.batch.rejections.at(0).id, "late");
  EXPECT_EQ(show(decoded.batch).at(2), "m: a #1 / z #2");
  EXPECT_EQ(decoded.batch.list.seats.size(), 2);
  EXPECT_EQ(decoded.batch.names.size(), 2);
}

// The second event of each pair is first tried against the shape of the first.
TEST(EventDecoder, AnEventIsReadTheSameAfterOneOfItsShape) {
  for (std::size_t at = 0; at < full_event.size(); ++at) {
    for (const std::string edit :
         {"", "0", "7", "x", "'", "\\", "\\n", "\t", " ", ",", "é", "\xff", "null"}) {
      const std::string event = std::string(full_event).replace(at, 1, edit);
      ASSERT_EQ(show(Decoded({full_event, event}).batch).at(1), show(Decoded({event}).batch).at(0))
          << event;
    }
  }
}

TEST(EventDecoder, ALineupNeedsNoResultAndNoMapping) {
  const InputConfig mapped = *InputConfig::from_table({{"mapping.placings", {"/w", "/l"}}});
  Batch batch;
  batch.events.push_back(
      {.bytes = R"({"teams":[{"players":["b"]},{"players":["a"]}]})", .place = {}});
  EventDecoder(mapped).decode_lineups(batch);
  EXPECT_THAT(show(batch), ElementsAre("a #1 / b #1"));
}

TEST(EventDecoder, TheListingOrderNeverShows) {
  std::mt19937 random(1);
  InputConfig config;
  config.anonymous_ids = {"bot"};
  for (int round = 0; round < 100; ++round) {
    std::vector<std::vector<std::string>> teams(2 + random() % 20);
    int number = 0;
    for (auto& team : teams) {
      for (std::size_t size = 1 + random() % (round % 2 == 0 ? 2 : 20); size > 0; --size) {
        const std::string id = std::string(random() % 20, 'p') + std::to_string(number++);
        team.push_back(fmt::format("{{'id':'{}','party':{},'weight':0.{}}}",
                                   random() % 3 == 0 ? "bot" : id, random() % 3, 1 + random() % 2));
      }
    }
    std::vector<std::string> events;
    for (int listing = 0; listing < 2; ++listing) {
      std::vector<std::string> texts;
      for (auto& team : teams) {
        std::ranges::shuffle(team, random);
        std::string text = fmt::format("{{'rank':{},'players':[{}", texts.size() / 2, team[0]);
        for (std::size_t i = 1; i < team.size(); ++i) text += "," + team[i];
        texts.push_back(text + "]}");
      }
      std::ranges::shuffle(texts, random);
      std::string event = "{'id':1,'teams':[" + texts[0];
      for (std::size_t i = 1; i < texts.size(); ++i) event += "," + texts[i];
      events.push_back(event + "]}");
    }
    const Decoded decoded(events, config);
    const Batch& batch = decoded.batch;
    ASSERT_EQ(show(batch).at(0), show(batch).at(1)) << "round " << round;
    ASSERT_EQ(batch.origins.at(0).key.content, batch.origins.at(1).key.content);
    for (const Team& team : batch.list.teams) {
      const auto names = std::span(batch.names).subspan(team.first_seat, team.size);
      ASSERT_TRUE(std::ranges::is_sorted(names, {}, &PlayerName::text));
    }
  }
}

TEST(MatchContent, IsTheSameInAnySpellingAndAnyBatch) {
  const std::string respelt =
      "{'teams':[{'side':'red','score':5e1,'outcome':'W','players':['ana',{'id':'bo','weight':1}]},"
      "{'players':['cy',{'stats':{'deaths':3.0,'kills':10},'party':8,'id':'di','weight':0.50}],"
      "'outcome':'L','score':41}],'mode':'slayer','time':1777636800,'id':'m-1001'}";
  const Decoded later({duel("'rank':1,'side':'x'", "'rank':2", "'mode':'y',"), respelt});
  EXPECT_EQ(later.batch.origins.at(1).key.content, content(full_event));
}

TEST(MatchContent, DiffersWithEveryField) {
  const std::vector<std::pair<std::string, std::string>> edits{{"12:00:00", "12:00:01"},
                                                               {"slayer", "slayed"},
                                                               {"0.5", "0.6"},
                                                               {"'party':'p7',", ""},
                                                               {"'party'", "'quit':1,'party'"},
                                                               {"'kills':10", "'kills':11"},
                                                               {"kills", "skill"},
                                                               {"'cy'", "'cz'"},
                                                               {"'rank':2", "'rank':1"},
                                                               {"'rank':2", "'rank':0"},
                                                               {"41", "42"},
                                                               {"red", "blue"}};
  std::set<std::uint32_t> seen{content(full_event)};
  for (const auto& [from, to] : edits) {
    std::string event = full_event;
    event.replace(event.find(from), from.size(), to);
    EXPECT_TRUE(seen.insert(content(event)).second) << to;
  }
}

// Stored pools hold these hashes. If they changed, a redelivered match would be a conflict.
TEST(MatchContent, NeverChanges) {
  EXPECT_EQ(content(full_event), 2546764850U);
  EXPECT_EQ(content(with_players("'a-name-of-more-than-sixteen-bytes','nine-byte','four'")),
            191453955U);
}

TEST(Mapping, FollowsPointersIntoListsAndOddKeys) {
  EXPECT_EQ(decode("{'a/b':{'~':'m'},'sides':[['x','y'],['z']],'places':[2,1]}",
                   {{"mapping.id", {"/a~1b/~0"}},
                    {"mapping.team.players", {"/sides/0", "/sides/1"}},
                    {"mapping.team.rank", {"/places/0", "/places/1"}}}),
            "m: x,y #2 / z #1");
}

TEST(Mapping, ReadsLonePlayersAndChessResults) {
  const Table chess{{"mapping.team.players", {"/white", "/black"}},
                    {"mapping.team.sides", {"white", "black"}},
                    {"mapping.result", {"/result"}}};
  const auto game = [&](const std::string& result) {
    return decode("{'white':'a','black':'b','result':'" + result + "'}", chess);
  };
  EXPECT_EQ(game("1-0"), "a #1 @white / b #2 @black");
  EXPECT_EQ(game("0-1"), "a #2 @white / b #1 @black");
  EXPECT_EQ(game("1/2-1/2"), "a #1 @white / b #1 @black");
  EXPECT_EQ(game("Black"), game("0-1"));
  EXPECT_EQ(game("*"), "invalid: the winner, \"*\", is not one of the teams");
}

TEST(Mapping, ReadsTeamsKeyedByName) {
  EXPECT_EQ(
      decode("{'won':'blue','teams':{'red':['a'],'blue':['b']}}", {{"mapping.teams", {"/teams"}},
                                                                   {"mapping.team.players", {""}},
                                                                   {"mapping.winner", {"/won"}}}),
      "a #2 / b #1");
}

TEST(Mapping, ChecksAFlatRosterAndNamesItsOwnFields) {
  const Table flat{{"mapping.players", {"/m"}},
                   {"mapping.player.id", {"/u"}},
                   {"mapping.player.team", {"/t"}},
                   {"mapping.player.rank", {"/r/place"}}};
  EXPECT_EQ(decode("{'m':[{'u':'a','r':{'place':2}},{'u':'b','r':{'place':1}}]}", flat),
            "a #2 / b #1");
  EXPECT_THAT(decode("{'m':[{'u':'a'},{'u':'b','r':{'place':'x'}}]}", flat),
              StartsWith("invalid: m[1].r.place must be a number"));
  EXPECT_EQ(decode("{'m':[{'u':'a','t':1},{'u':'b'}]}", flat), "invalid: player \"b\" has no team");
  EXPECT_THAT(
      decode("{'m':[{'u':'a','t':1,'r':{'place':1}},{'u':'b','t':1,'r':{'place':2}}]}", flat),
      HasSubstr("team \"1\" have different results"));
}

TEST(InputConfig, RefusesWhatItCannotUse) {
  const std::vector<std::pair<Table, std::string>> cases{
      {{{"anonymous", {"x"}}}, "input.anonymous is not a setting"},
      {{{"date_order", {"dmy"}}}, "must be \"day-first\" or \"month-first\""},
      {{{"outcomes.win", {"x"}}, {"outcomes.loss", {"X"}}}, "a second meaning"},
      {{{"mapping.team.player", {"/p"}}}, "\"team.player\" is not a field"},
      {{{"mapping.id", {"/id"}}}, "say where the players are"},
      {{{"mapping.players", {"members"}}}, "is not a JSON pointer"},
      {{{"mapping.players", {"/m"}}, {"mapping.id", {"/m/0"}}}, "overlaps"},
      {{{"mapping.players", {"/m"}}, {"mapping.result", {"/r"}}}, "exactly two places"},
      {{{"mapping.placings", {"/a", "/b"}}, {"mapping.team.score", {"/s"}}}, "needs 2 place"}};
  for (const auto& [table, message] : cases) {
    EXPECT_THAT(InputConfig::from_table(table).error().message, HasSubstr(message));
  }
}

}  // namespace
}  // namespace teamskill
