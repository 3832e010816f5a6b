#include "bench/api/busy_service.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "app/http/url.h"
#include "stream/formats/event_decoder.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t seats = 8;
constexpr std::size_t submitted_max = 8192;

}  // namespace

std::string bench_player_id(std::uint64_t number) { return fmt::format("player-{:09}", number); }

BusyService::BusyService(std::uint64_t players, PoolSettings settings)
    : players_(players / seats * seats),
      folder_(std::filesystem::temp_directory_path() / fmt::format("teamskill-api-{}", getpid())),
      service_(std::move(*Service::open(folder_))) {
  settings.decode = [decoder = EventDecoder()](Batch& batch) { decoder.decode(batch); };
  pool_ = *service_->add_pool(std::string(embedded_pool_name), settings);
  api_ = std::make_unique<Api>(ApiConfig{.leaderboard_min_matches = 1}, AccessPolicy{}, *service_);
  pool_->observe(*this);
  server_ = std::move(*HttpServer::bind("127.0.0.1:0"));
  server_->start([this](const Request& request) { return api_->handle(request); });
  service_->start();
  while (!service_->ready()) std::this_thread::sleep_for(10ms);

  std::mt19937_64 random(next_match_);
  while (next_match_ < players_ / seats) {
    submit(std::min<std::size_t>(submitted_max, players_ / seats - next_match_), random, true);
  }
}

BusyService::~BusyService() {
  service_->drain();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void BusyService::set_indexing(bool on) {
  if (indexing_.exchange(on) == on) return;
  api_->observer_for(*pool_).pool_reset(on ? pool_->snapshot() : nullptr);
  const Request leaderboard{.target = pool_target(pool_->name(), "/leaderboard")};
  while (on && api_->handle(leaderboard).status != 200) {
  }
}

void BusyService::send_matches(double per_second, const std::stop_token& stop) {
  std::mt19937_64 random(next_match_++);
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t sent = 0; !stop.stop_requested();) {
    const auto now = std::chrono::steady_clock::now();
    const auto due =
        static_cast<std::size_t>(per_second * std::chrono::duration<double>(now - start).count());
    const std::size_t count = per_second == 0 ? submitted_max : std::min(submitted_max, due - sent);
    submit(count, random, false);
    sent += count;
    if (count < submitted_max) std::this_thread::sleep_until(now + 10ms);
  }
}

void BusyService::batch_committed(const std::shared_ptr<const Batch>& batch) {
  if (indexing_) api_->observer_for(*pool_).batch_committed(batch);
}

// Newcomers play at assorted weights, or else their one match would leave millions of them level.
void BusyService::submit(std::size_t matches, std::mt19937_64& random, bool newcomers) {
  thread_local fmt::memory_buffer text;
  text.clear();
  std::vector<std::size_t> ends;
  ends.reserve(matches);
  const fmt::appender out(text);
  for (std::size_t i = 0; i < matches; ++i) {
    const std::uint64_t match = next_match_++;
    fmt::format_to(out, FMT_COMPILE(R"({{"id":"m{}","teams":[{{"rank":1,"players":[)"), match);
    const std::uint64_t turn = random() % seats;
    for (std::size_t seat = 0; seat < seats; ++seat) {
      if (seat > 0) text.append(std::string_view(seat == 4 ? R"(]},{"rank":2,"players":[)" : ","));
      if (newcomers) {
        fmt::format_to(out, FMT_COMPILE(R"({{"id":"player-{:09}","weight":0.9{}}})"),
                       match * seats + seat, random() % 1'000'000'000);
      } else {
        // Each seat draws on its own eighth of the players, so nobody is drawn twice.
        fmt::format_to(out, FMT_COMPILE(R"("player-{:09}")"),
                       random() % (players_ / seats) * seats + (seat + turn) % seats);
      }
    }
    text.append(std::string_view("]}]}"));
    ends.push_back(text.size());
  }
  std::vector<std::string_view> events;
  events.reserve(matches);
  for (std::size_t first = 0; const std::size_t end : ends) {
    events.emplace_back(text.data() + first, end - first);
    first = end;
  }
  const auto fates = pool_->submit(events);
  TEAMSKILL_CHECK(std::ranges::count(*fates, Fate::Kind::rated, &Fate::kind) == std::ssize(events));
}

}  // namespace teamskill
