#include "stream/files/history.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/stream/decoded.h"

namespace teamskill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Lines = std::vector<std::string>;
using Table = std::map<std::string, Lines>;

class Files : public testing::Test {
 protected:
  Files() { std::filesystem::create_directory(folder_); }
  ~Files() override { std::filesystem::remove_all(folder_); }

  History open(const Lines& contents, const Table& settings = {}) {
    config.paths.clear();
    for (const std::string& content : contents) {
      config.paths.push_back(folder_ /
                             std::string(1, static_cast<char>('a' + config.paths.size())));
      std::ofstream(config.paths.back(), std::ios::binary) << content;
    }
    config.input = *InputConfig::from_table(settings);
    return std::move(*History::open(config, *workers_));
  }

  // Every event that is handed over, and last the error if there is one.
  Lines read_all(const Lines& contents, const Table& settings = {}) {
    Lines lines;
    History history = open(contents, settings);
    const Status status = history.for_each([&](Batch& batch) {
      std::ranges::copy(show(batch), std::back_inserter(lines));
      return true;
    });
    if (!status) lines.push_back(status.error().message.substr(folder_.string().size() + 1));
    return lines;
  }

  Lines read(const std::string& content, const Table& settings = {}) {
    return read_all({content}, settings);
  }

  // The ids of matches given as "id,time" rows, in the order in which they come.
  std::string order_of(const std::vector<Lines>& files) {
    Lines contents;
    for (const Lines& rows : files) {
      contents.emplace_back("winner,loser,id,time\n");
      for (const std::string& row : rows) contents.back() += "x,y," + row + "\n";
    }
    std::string ids;
    for (const std::string& line : read_all(contents)) ids += line.front();
    return ids;
  }

  HistoryConfig config{.paths = {}, .input = {}, .now = *parse_time("2026-05-01")};

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("teamskill-files-{}", getpid());
  std::unique_ptr<Workers> workers_ = make_workers(2);
};

std::string event(const std::string& winner, const std::string& more = "") {
  return "{" + more + R"("teams":[{"players":[")" + winner +
         R"("],"rank":1},{"players":["z"],"rank":2}]})";
}

std::string zstd(const std::string& text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

TEST_F(Files, JsonComesAsLinesAnArrayOrPrettyPrinted) {
  const std::string a = event("a");
  const std::string b = event("b", R"("note":"]}\"\\",)");
  const std::vector<std::string> spellings{a + "\n" + b,
                                           "\xEF\xBB\xBF" + a + "\r\n\r\n" + b + "\r\n",
                                           "[" + a + "," + b + "]",
                                           " [\n" + a + ",\n" + b + "\n]\n",
                                           "[" + a + "][" + b + "]",
                                           event("a", "\n ") + "\n" + b,
                                           zstd(a + "\n") + zstd(b)};
  for (const std::string& text : spellings) {
    EXPECT_THAT(read(text), ElementsAre("a #1 / z #2", "b #1 / z #2")) << text;
  }
}

TEST_F(Files, DamageIsNamedByFileAndLine) {
  const std::string a = event("a");
  EXPECT_EQ(read_all({a, a + "\n\n{}\n"}).back(),
            "b:3: teams: a match needs at least 2, and this has 0");
  EXPECT_THAT(read("[\n" + a + ",\n7]").back(), StartsWith("a:3: an event must be a JSON object"));
  EXPECT_THAT(read("[" + a + "\n" + a + "]").back(), StartsWith("a:2: not valid JSON near"));
  EXPECT_THAT(read("[" + a + ",\n" + a).back(), StartsWith("a:2: not valid JSON: it is cut short"));
  EXPECT_THAT(read("title\nwinner,loser\n\"a\nb\",c\nd,\n").back(),
              StartsWith("a:5: teams[1] has no"));
  EXPECT_EQ(read(zstd(a).substr(0, 30)).back(), "a: the file is cut short");
  EXPECT_THAT(read(std::string("PK\3\4\0\0", 6)).back(), StartsWith("a: it is not text"));
  EXPECT_THAT(read("match,player,rank\n1,a,1\n2,a,1\n1,b,2").back(),
              HasSubstr("rows are together"));
  EXPECT_THAT(read("match,team,player,win\n1,red,a,1\n1,red,b,1\n2,red,a,1\n1,blue,c,0").back(),
              HasSubstr("rows are together"));
  EXPECT_THAT(read("match,team,player,win\n1,red,a,1\n1,Red,b,1\n1,blue,c,0").back(),
              HasSubstr("spelt two ways"));
  EXPECT_THAT(read("left,right\na,b\n").back(), HasSubstr("header \"left,right\""));
  EXPECT_THAT(read("winner,loser\nJos\xE9,b\n").back(), StartsWith("a:2: the text is not UTF-8"));
}

TEST_F(Files, AnEmptyHistoryIsAnError) {
  for (const std::string text : {"", "\n \n", "[]", "winner,loser\n"}) {
    EXPECT_THAT(read(text), ElementsAre("a is empty: it holds no matches"));
  }
  EXPECT_THAT(read_all({"", event("a")}), ElementsAre("a #1 / z #2"));
}

TEST_F(Files, ABadRowCostsOnlyItselfWhenSkipped) {
  config.skip_invalid = true;
  EXPECT_THAT(
      read("junk\n" + event("a") + "\n{" + std::string(3 << 20, 'x') + "\n" + event("b")),
      ElementsAre(StartsWith("malformed"), "a #1 / z #2", StartsWith("oversized"), "b #1 / z #2"));
  EXPECT_THAT(read("winner,loser\n\"a,b\nc,d\n\"e\",f\ng,h,i\n"),
              ElementsAre(StartsWith("malformed: a quote"), "c #1 / d #2", "e #1 / f #2",
                          StartsWith("malformed: the row has 3 cells")));
}

TEST_F(Files, CsvLayoutsAreKnownByTheirHeaders) {
  const std::string day = "2026-05-01T00:00:00Z: ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"winner,loser\nb,a", "a #2 / b #1"},
      {"Loser,Winner\nA|B|C, D | E", "A,B,C #2 / D,E #1"},
      {"winner,loser,draw\na,b,yes", "a #1 / b #1"},
      {"winner_name,winner_rank,loser_name,loser_rank,score\na,90,b,1,6-3 6-4", "a #1 / b #2"},
      {"winner1,winner2,loser1,loser2\na,b,c,d", "a,b #1 / c,d #2"},
      {"date,player1,player2,p1_points,p2_points\n2026-05-01,a,b,9,11", day + "a #2 =9 / b #1 =11"},
      {"player1,player2,winner\na,b,b", "a #2 / b #1"},
      {"team_a,team_b,score\na,b,3-1", "a #1 =3 / b #2 =1"},
      {"team1_player1,team1_player2,team2_player1,team2_player2,winner\na,b,c,,2", "a,b #2 / c #1"},
      {"date,home_team,away_team,home_score,away_score,neutral\n2026-05-01,b,a,1,1,FALSE",
       day + "a #1 =1 @away / b #1 =1 @home"},
      {"home_team,away_team,home_score,away_score,neutral\nb,a,2,1,TRUE", "a #2 =1 / b #1 =2"},
      {"White,Black,Result\na,b,1/2-1/2", "a #1 @white / b #1 @black"},
      {"date,1st,2nd,3rd,4th\n2026-05-01,c,a,b,", day + "a #2 / b #3 / c #1"},
      {"date,time,winner,loser\n2026-05-01,18:30,a,b", "2026-05-01T18:30:00Z: a #1 / b #2"},
      {"match id,end time,mode,team,player,win?,score,kills,deaths\n"
       "m,2026-05-01 00:00:00 UTC,ctf,X,a,0,2,5,6\nm,2026-05-01 00:00:00 UTC,ctf,Y,b,1,3,7,NA\n"
       "m,2026-05-01 00:00:00 UTC,ctf,X,c,0,2,,",
       "m 2026-05-01T00:00:00Z ctf: a(deaths=6)(kills=5),c #2 =2 / b(kills=7) #1 =3"},
      {"match,team,player,result,score\nm,X,a,W,5\nm,X,b,W,9\nm,Y,c,L,30", "m: a,b #1 / c #2"},
      {"date;winner;loser\n46143,5;a;b", "2026-05-01T12:00:00Z: a #1 / b #2"},
      {"p1;p2;score1;score2\na;b;1\u00A0250;980", "a #1 =1250 / b #2 =980"},
      {"race,driver,position\nr,a,2nd\n,b,1st", "r: a #2 / b #1"}};
  for (const auto& [text, match] : cases) EXPECT_THAT(read(text), ElementsAre(match)) << text;
}

TEST_F(Files, OtherCsvTakesAColumnMapping) {
  EXPECT_THAT(read("When,Us,Them,For,Against\n2026-05-01,a,b,1,2",
                   {{"columns.time", {"When"}},
                    {"columns.team.players", {"us", "them"}},
                    {"columns.team.score", {"For", "Against"}}}),
              ElementsAre("2026-05-01T00:00:00Z: a #2 =1 / b #1 =2"));
  EXPECT_THAT(read("winner,loser,time\na,b,long", {{"columns.time", {""}}}),
              ElementsAre("a #1 / b #2"));
  EXPECT_THAT(read("winner,loser\na,b", {{"columns.time", {"When"}}}).back(),
              HasSubstr("has no column \"When\""));
  EXPECT_THAT(read("winner,loser,Winner\na,b,c").back(), HasSubstr("more than one column"));
}

TEST_F(Files, CsvIsReadAsSpreadsheetsSaveIt) {
  const auto utf16 = [](std::u16string_view text) {
    return std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  };
  for (const std::string& text : Lines{
           "winner,loser\n\"é, \"\"x\"\"\",b\n", "WINNER;Loser;\r\n\"é, \"\"x\"\"\" ; b;\r\n;;\r\n",
           "\xEF\xBB\xBFsep=;\nLeague, 2026\n\nwinner\tloser\né, \"x\"\tb",
           "winner|loser\ré, \"x\"|b\rwinner|loser\r",
           utf16(u"\uFEFFwinner;loser\r\né, \"x\";b\r\n")}) {
    EXPECT_THAT(read(text), ElementsAre("b #2 / é, \"x\" #1")) << text;
  }
  EXPECT_THAT(read("p1;p2;score1;score2\na;b;1,5;0,25"), ElementsAre("a #1 =1.5 / b #2 =0.25"));
  EXPECT_THAT(read("p1;p2;score1;score2\na;b;1.500;900").back(), HasSubstr("--decimal-mark"));
}

TEST_F(Files, OneDateSettlesTheOrderOfDayAndMonth) {
  std::string text = "date,winner,loser\n";
  for (int i = 0; i < 6000; ++i) text += "01/02/2024,a,b\n";
  EXPECT_THAT(read(text + "13/02/2024,a,b").front(), StartsWith("2024-02-01"));
  EXPECT_THAT(read(text + "02/13/2024,a,b").front(), StartsWith("2024-01-02"));
  EXPECT_THAT(read(text, {{"date_order", {"day-first"}}}).front(), StartsWith("2024-02-01"));
  EXPECT_THAT(read(text + "13/02/2024,a,b\n02/14/2024,a,b").back(),
              StartsWith("a:6003: column \"date\" must be a day-first date"));
  config.skip_invalid = true;
  EXPECT_THAT(
      read(text),
      ElementsAre(StartsWith("a:2: the date \"01/02/2024\" could be day-first or month-first")));
}

TEST_F(Files, MatchesComeInTimeOrder) {
  EXPECT_EQ(order_of({{"a,1", "b,1", "c,2"}}), "abc");
  EXPECT_EQ(order_of({{"d,2", "c,2", "b,1", "a,1"}}), "abcd");
  EXPECT_EQ(order_of({{"c,2", "a,1", "e,3", "b,1", "d,2"}}), "abcde");
  EXPECT_EQ(order_of({{"b,2", "d,3"}, {"e,3", "c,2", "a,1"}}), "abcde");
  config.time_order = false;
  EXPECT_EQ(order_of({{"b,2", "a,1"}}), "ba");
}

TEST_F(Files, AMissingOrWildTimeKeepsItsPlace) {
  EXPECT_EQ(order_of({{"a,", "b,1", "c,2099-01-01", "d,", "e,2"}}), "abcde");
  EXPECT_EQ(order_of({{"e,2", "d,", "c,2099-01-01", "b,1", "a,"}}), "abcde");
  EXPECT_EQ(order_of({{"b,2", "c,2099-01-01", "a,1", "d,3"}}), "abcd");
}

// Long enough for many chunks, whose ends fall inside quoted cells, matches and array elements.
TEST_F(Files, EveryFormatAndOrderGivesTheSameLongHistory) {
  Lines expected;
  std::vector<Lines> formats(4);
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    const std::string time = format_time(TimeMs{i} * 1000);
    const std::string filler(random() % 100, ',');
    const std::string note = fmt::format("\"{}\n\"\"\n\"", filler);
    const std::string json =
        event("a", fmt::format(R"("id":{},"time":"{}","x":"{}",)", i, time, filler));
    expected.push_back(fmt::format("{} {}: a #1 / z #2", i, time));
    formats[0].push_back(json + "\n");
    formats[1].push_back(json + ",");
    formats[2].push_back(fmt::format("{},{},{},a,z\n", i, time, note));
    formats[3].push_back(fmt::format("{0},{1},{2},a,1\n\n{0},{1},{2},z,2\n", i, time, note));
  }
  const Lines heads{"", "[", "id,time,note,winner,loser\n", "id,time,note,player,rank\n"};
  for (std::size_t format = 0; format < formats.size(); ++format) {
    for (const std::string order : {"oldest first", "newest first", "shuffled"}) {
      if (order == "newest first") std::ranges::reverse(formats[format]);
      if (order == "shuffled") std::ranges::shuffle(formats[format], random);
      std::string text = heads[format];
      for (const std::string& row : formats[format]) text += row;
      if (format == 1) text.back() = ']';
      EXPECT_TRUE(read(order == "oldest first" ? zstd(text) : text) == expected) << format << order;
    }
  }
}

TEST_F(Files, RatingStartsAgainOnlyForAFileOutOfOrder) {
  const auto starts = [&](const std::string& rows, bool surveyed) {
    History history = open({"time,winner,loser\n" + rows});
    EXPECT_TRUE(!surveyed || history.survey());
    PoolConfig elo;
    elo.models.front().name = "elo";
    std::vector<std::unique_ptr<Pool>> pools;
    EXPECT_TRUE(history.rate(
        [&] {
          return pools.emplace_back(std::make_unique<Pool>(std::move(*Pool::create(elo)))).get();
        },
        {}));
    EXPECT_EQ(pools.back()->totals().rated, 2);
    EXPECT_EQ(history.summary().matches, 2);
    return pools.size();
  };
  EXPECT_EQ(starts("1,a,b\n2,a,b\n", false), 1);
  EXPECT_EQ(starts("2,a,b\n1,a,b\n", false), 2);
  EXPECT_EQ(starts("2,a,b\n1,a,b\n", true), 1);
}

}  // namespace
}  // namespace teamskill
