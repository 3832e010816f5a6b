// Output: one double by each means, and a match's records.

// GCC sees an overrun that is not there when fmt writes through a bare pointer.
#pragma GCC diagnostic ignored "-Warray-bounds"

#include <benchmark/benchmark.h>
#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <string_view>
#include <vector>

#include "stream/formats/event_decoder.h"
#include "stream/load/dice.h"
#include "stream/load/generator.h"
#include "stream/pool.h"
#include "stream/records/batch_records.h"
#include "stream/records/values.h"

namespace teamskill {
namespace {

// Means, deviations and probabilities, too many for the branch predictor to learn.
void encode_double(benchmark::State& state, char* (*print)(char*, double)) {
  constexpr std::array scales{50.0, 8.0, 50.0, 8.0, 1.0};
  Dice dice(1);
  std::vector<double> values(1 << 16);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = scales[index % scales.size()] * dice.uniform();
  }
  TextBuffer text;
  while (state.KeepRunningBatch(std::ssize(values))) {
    char* at = text.room(values.size() * value_room_bytes);
    for (const double value : values) at = print(at, value);
    benchmark::DoNotOptimize(at);
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK_CAPTURE(encode_double, put_number, put_number);
BENCHMARK_CAPTURE(encode_double, to_chars, [](char* at, double value) {
  return std::to_chars(at, at + value_room_bytes, value).ptr;
});
BENCHMARK_CAPTURE(encode_double, fmt_compiled, [](char* at, double value) {
  return fmt::format_to(at, FMT_COMPILE("{}"), value);
});

// Items are 4v4 matches.
void encode_match(benchmark::State& state, const char* model, bool with_players) {
  Result<Generator> generator = Generator::create(
      {.scenario = {.kind = ScenarioKind::uniform, .matches = batch_events_max, .players = 1000}});
  std::vector<TextBuffer> events(batch_events_max);
  Batch batch;
  for (TextBuffer& event : events) {
    generator->append_match(event);
    batch.events.push_back({.bytes = event.view()});
  }
  EventDecoder().decode(batch);
  Result<Pool> pool = Pool::create({.models = {{.name = model}}});
  pool->order(batch, no_time, false);
  pool->rate(batch, Detail::full, *make_workers(1));

  BatchRecords records;
  TextBuffer text;
  while (state.KeepRunningBatch(std::ssize(events))) {
    text.clear();
    records.begin(batch, pool->ladders().front().model(), 0);
    for (std::size_t match = 0; match < events.size(); ++match) {
      records.append_rated(text, match);
      const Match& played = batch.list.matches[match];
      for (std::size_t seat = 0; with_players && seat < played.seat_count; ++seat) {
        records.append_player(text, played.first_seat + seat);
      }
    }
    benchmark::DoNotOptimize(text.view().data());
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK_CAPTURE(encode_match, rated, "trueskill", false);
BENCHMARK_CAPTURE(encode_match, rated_and_skills, "trueskill", true);

}  // namespace
}  // namespace teamskill
