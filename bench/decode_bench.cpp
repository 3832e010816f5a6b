// Bytes to checked, sorted and hashed matches, on one core. Items are matches.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "stream/files/file_format.h"
#include "stream/formats/match_builder.h"

namespace teamskill {
namespace {

using Settings = std::map<std::string, std::vector<std::string>>;

// In a pattern, @ is a random player, # the match's number and ^ its time.
std::string expand(std::string_view pattern, int number, std::mt19937& random) {
  std::string text;
  for (const char c : pattern) {
    if (c == '@') {
      text += fmt::format("p{}", random() % 1'000'000);
    } else if (c == '#') {
      text += fmt::format("m{}", 1'000'000 + number);
    } else if (c == '^') {
      text += format_time(1'777'636'800'000 + TimeMs{number} * 1000);
    } else {
      text += c == '\'' ? '"' : c;
    }
  }
  return text;
}

std::string repeat(const std::string& item, int count, std::string_view separator = ",") {
  std::string text = item;
  for (int i = 1; i < count; ++i) text.append(separator).append(item);
  return text;
}

std::string two_teams(const std::string& player, int size) {
  return fmt::format(
      "{{'id':'#','time':'^','teams':[{{'players':[{0}],'rank':1}},{{'players':[{0}],'rank':2}}]}}"
      "\n",
      repeat(player, size));
}

// Many different batches, or the processor would learn their branches by heart.
void decode(benchmark::State& state, const std::string& header, const std::string& pattern,
            const Settings& settings) {
  constexpr int batch_count = 32;
  constexpr int batch_matches = 500;
  std::mt19937 random(1);
  std::vector<std::string> texts(batch_count);
  for (std::string& text : texts) {
    for (int i = 0; i < batch_matches; ++i) text += expand(pattern, i, random);
    text.reserve(text.size() + event_padding_bytes);
  }
  const InputConfig config = *InputConfig::from_table(settings);
  const std::string start = header + texts.front();
  std::string_view head = start;
  const auto format = *FileFormat::detect(head, "", config);

  Batch batch;
  std::size_t next = 0;
  std::int64_t matches = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const std::string& text = texts[next++ % batch_count];
    batch.clear();
    batch.events_padded = true;
    format->split(std::string_view(text).substr(0, format->cut(text, false, batch.events).size),
                  batch.events);
    MatchBuilder builder(batch, config);
    format->decode(builder, 0, batch.events.size());
    matches += std::ssize(batch.list.matches);
  }
  // Now and then a player is drawn twice for one match.
  if (matches < state.iterations() * batch_matches * 9 / 10)
    state.SkipWithError("events were rejected");
  state.SetItemsProcessed(matches);
}

BENCHMARK_CAPTURE(decode, json_4v4, "", two_teams("'@'", 4), {});
BENCHMARK_CAPTURE(decode, json_1v1, "", two_teams("'@'", 1), {});
BENCHMARK_CAPTURE(decode, json_16v16, "", two_teams("'@'", 16), {});
BENCHMARK_CAPTURE(decode, json_4v4_long_ids, "", two_teams("'urn:studio:account:eu-west:@'", 4),
                  {});
BENCHMARK_CAPTURE(decode, json_4v4_stats, "",
                  two_teams("{'id':'@','stats':{'kills':15,'deaths':7,'assists':6}}", 4), {});
BENCHMARK_CAPTURE(decode, json_free_for_all_100, "",
                  "{'id':'#','teams':[" + repeat("{'players':['@'],'rank':3}", 100) + "]}\n", {});
BENCHMARK_CAPTURE(decode, json_array_4v4, "", "[" + two_teams("'@'", 4) + "]", {});
BENCHMARK_CAPTURE(decode, mapped_4v4, "",
                  "{'uuid':'#','end':'^','sides':[{'ids':['@','@','@','@'],'result':'Victory'},"
                  "{'ids':['@','@','@','@'],'result':'Defeat'}]}\n",
                  Settings{{"mapping.id", {"/uuid"}},
                           {"mapping.time", {"/end"}},
                           {"mapping.teams", {"/sides"}},
                           {"mapping.team.players", {"/ids"}},
                           {"mapping.team.outcome", {"/result"}}});
BENCHMARK_CAPTURE(decode, mapped_flat_4v4, "",
                  "{'id':'#','time':'^','winner':1,'members':[" +
                      repeat("{'user':'@','team':1},{'user':'@','team':2}", 4) + "]}\n",
                  Settings{{"mapping.id", {"/id"}},
                           {"mapping.time", {"/time"}},
                           {"mapping.winner", {"/winner"}},
                           {"mapping.players", {"/members"}},
                           {"mapping.player.id", {"/user"}},
                           {"mapping.player.team", {"/team"}}});
BENCHMARK_CAPTURE(decode, csv_4v4, "id,time,winner,loser\n", "#,^,@|@|@|@,@|@|@|@\n", {});
BENCHMARK_CAPTURE(decode, csv_1v1, "date,home_team,away_team,home_score,away_score,neutral\n",
                  "2026-05-01,@,@,2,1,FALSE\n", {});
BENCHMARK_CAPTURE(decode, csv_row_a_player_4v4, "match id,end time,team,player,win?\n",
                  repeat("#,^,red,@,1\n#,^,blue,@,0\n", 4, ""), {});

}  // namespace
}  // namespace teamskill
