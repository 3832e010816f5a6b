// From a file of 4v4 matches among a million players to ratings, through the whole pipeline.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include "stream/files/history.h"
#include "stream/load/generator.h"

namespace teamskill {
namespace {

constexpr std::int64_t file_matches = 2'000'000;

struct HistoryFile {
  HistoryFile() {
    auto generator = Generator::create(
        {.scenario = {
             .kind = ScenarioKind::uniform, .matches = file_matches, .players = 1'000'000}});
    std::ofstream file(path);
    for (TextBuffer text; generator->append_match(text); text.clear()) file << text.view();
  }
  ~HistoryFile() { std::remove(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() /
                     ("teamskill-bench-" + std::to_string(getpid()) + ".jsonl");
};

void file_to_ratings(benchmark::State& state, const char* model) {
  static const HistoryFile file;
  const auto workers = make_workers(static_cast<std::size_t>(state.range(0)));
  HistoryConfig input;
  input.paths = {file.path};
  PoolConfig config;
  config.models.front().name = model;
  while (state.KeepRunningBatch(file_matches)) {
    std::optional<Pool> pool;
    auto history = History::open(input, *workers);
    TEAMSKILL_CHECK(
        history->rate([&] { return &pool.emplace(std::move(*Pool::create(config))); }, {}));
    TEAMSKILL_CHECK(pool && pool->totals().rated == file_matches);
  }
  state.SetItemsProcessed(state.iterations());
}

const auto worker_counts = [](auto* benchmark) {
  benchmark->ArgName("workers")->Arg(1)->Arg(2)->UseRealTime();
};
BENCHMARK_CAPTURE(file_to_ratings, trueskill, "trueskill")->Apply(worker_counts);
BENCHMARK_CAPTURE(file_to_ratings, allk_ev, "trueskill:allk-ev")->Apply(worker_counts);
BENCHMARK_CAPTURE(file_to_ratings, chemistry, "chemistry")->Apply(worker_counts);

}  // namespace
}  // namespace teamskill
