// How quickly the API answers over HTTP while matches pour in, and what its index costs them.
// TEAMSKILL_BENCH_PLAYERS sets the size of the pool.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>
#include <vector>

#include "app/http/client.h"
#include "app/http/url.h"
#include "bench/api/busy_service.h"
#include "sharding/turns.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Random = std::mt19937_64;

constexpr double arrivals_per_second = 50'000;
constexpr double flat_out = 0;

std::uint64_t pool_players = 10'000'000;
std::unique_ptr<BusyService> service;

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

std::jthread traffic(double per_second) {
  return std::jthread(
      [=](const std::stop_token& stop) { service->send_matches(per_second, stop); });
}

struct Question {
  std::string path;
  std::string body = {};
};

std::vector<std::string> some_players(Random& random, std::size_t count) {
  std::set<std::string> players;
  while (players.size() < count) players.insert(bench_player_id(random() % service->players()));
  return {players.begin(), players.end()};
}

// Asked while no matches arrive, it shows how much of a tail is the machine's own.
Question control(Random& /*random*/) { return {"/status"}; }

Question player(Random& random) {
  return {"/lookup", nlohmann::json{{"players", some_players(random, 1)}}.dump()};
}

Question rank(Random& random) { return {"/players/" + some_players(random, 1).front()}; }

Question top_page(Random& random) {
  return {fmt::format("/leaderboard?offset={}&limit=100", random() % 1000)};
}

Question any_page(Random& random) {
  return {fmt::format("/leaderboard?offset={}&limit=100", random() % service->players())};
}

Question predict(Random& random) {
  const std::vector<std::string> players = some_players(random, 8);
  nlohmann::json body;
  for (std::size_t i = 0; i < players.size(); ++i) body["teams"][i % 2]["players"] += players[i];
  return {"/predict", body.dump()};
}

Question balance_10(Random& random) {
  return {"/balance", nlohmann::json{{"players", some_players(random, 10)}}.dump()};
}

Question matchmake_10000(Random& random) {
  nlohmann::json body{{"teams", 2}, {"team_size", 4}};
  for (const std::string& id : some_players(random, 10'000)) {
    body["tickets"] +=
        {{"players", nlohmann::json::array({id})}, {"waited_seconds", random() % 30}};
  }
  return {"/matchmake", body.dump()};
}

// Asks on a fixed schedule and times each answer from when it was due, so a stall counts in full.
void answer(benchmark::State& state, Question (*make)(Random&), Clock::duration interval) {
  if (!service) service = std::make_unique<BusyService>(pool_players, PoolSettings{});
  Random random(service->seq());
  // As long as it takes for a checkpoint to fall due, so that each kind of question meets one.
  std::vector<Question> questions(20s / interval);
  std::ranges::generate(questions, [&] { return make(random); });
  HttpClient client = std::move(*HttpClient::open(service->url()));
  const auto ask = [&](const Question& question) {
    const std::string target = pool_target(embedded_pool_name, question.path);
    const Result<HttpReply> reply =
        question.body.empty() ? client.get(target) : client.post(target, json_type, question.body);
    TEAMSKILL_CHECK(reply->ok());
    return reply->body;
  };
  service->set_indexing(true);
  const std::jthread arrivals = make == control ? std::jthread() : traffic(arrivals_per_second);
  std::this_thread::sleep_for(1s);

  std::vector<double> milliseconds;
  double lag_max = 0;
  const Seq first_seq = service->seq();
  const Clock::time_point start = Clock::now();
  const auto ask_all = [&] {
    make_thread_prompt();  // A real client would not queue for the service's cores.
    for (Clock::time_point due = start; const Question& question : questions) {
      std::this_thread::sleep_until(due += interval);
      const std::string body = ask(question);
      milliseconds.push_back(1000 * seconds(Clock::now() - due));
      if (make != rank) continue;
      const Seq indexed = nlohmann::json::parse(body).at("rank_seq");
      lag_max = std::max(lag_max, static_cast<double>(service->seq() - indexed));
    }
  };
  for ([[maybe_unused]] auto once : state) std::jthread(ask_all).join();
  state.counters["matches_per_s"] =
      static_cast<double>(service->seq() - first_seq) / seconds(Clock::now() - start);
  std::ranges::sort(milliseconds);
  state.counters["p50_ms"] = milliseconds[milliseconds.size() / 2];
  state.counters["p99_ms"] = milliseconds[milliseconds.size() * 99 / 100];
  state.counters["max_ms"] = milliseconds.back();
  if (make == rank) state.counters["index_lag_max_s"] = lag_max / arrivals_per_second;
}

// Takes turns without the index and the recent history, and with them. There are no checkpoints,
// which would fall on some turns and not others, and make the index's share of the work look less.
void index_cost(benchmark::State& state) {
  service.reset();
  service =
      std::make_unique<BusyService>(pool_players, PoolSettings{.checkpoint_interval = UINT32_MAX});
  std::array<double, 2> matches{};
  std::array<double, 2> wall{};
  std::array<double, 2> cpu{};
  for ([[maybe_unused]] auto once : state) {
    for (const bool on : {false, true, true, false, false, true, true, false}) {
      service->set_indexing(on);
      const std::array senders{traffic(flat_out), traffic(flat_out)};
      // Switching the index on starts it afresh, and it gets its memory over its first merges.
      std::this_thread::sleep_for(4s);
      const Seq first_seq = service->seq();
      const Clock::time_point start = Clock::now();
      const std::clock_t cpu_start = std::clock();
      std::this_thread::sleep_for(5s);
      matches.at(on) += static_cast<double>(service->seq() - first_seq);
      wall.at(on) += seconds(Clock::now() - start);
      cpu.at(on) += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    }
  }
  state.counters["matches_per_s_without"] = matches[0] / wall[0];
  state.counters["matches_per_s_with"] = matches[1] / wall[1];
  state.counters["slowdown_percent"] = 100 * (1 - matches[1] / wall[1] / (matches[0] / wall[0]));
  state.counters["cores_without"] = cpu[0] / wall[0];
  state.counters["cores_with"] = cpu[1] / wall[1];
  service.reset();
}

template <typename Function, typename... Arguments>
void add(const char* name, Function function, Arguments... arguments) {
  benchmark::RegisterBenchmark(name, function, arguments...)
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

}  // namespace
}  // namespace teamskill

int main(int argc, char** argv) {
  using namespace teamskill;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  spdlog::set_level(spdlog::level::warn);
  const char* players = std::getenv("TEAMSKILL_BENCH_PLAYERS");
  if (players != nullptr) pool_players = std::stoull(players);
  benchmark::AddCustomContext("players", std::to_string(pool_players));

  add("answer/player", answer, player, 3ms);
  add("answer/player_with_rank", answer, rank, 3ms);
  add("answer/leaderboard_top_page", answer, top_page, 3ms);
  add("answer/leaderboard_any_page", answer, any_page, 3ms);
  add("answer/predict", answer, predict, 3ms);
  add("answer/idle_control", answer, control, 3ms);
  add("answer/balance_10", answer, balance_10, 10ms);
  add("answer/matchmake_10000", answer, matchmake_10000, 300ms);
  add("index_cost", index_cost);
  benchmark::RunSpecifiedBenchmarks();

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(stderr, "Peak memory: {} MiB\n", usage.ru_maxrss / 1024);
  service.reset();
  return 0;
}
