// A real embedded service with a large pool, and traffic to send it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <random>
#include <stop_token>
#include <string>

#include "app/http/api.h"
#include "app/http/http_server.h"
#include "stream/service/service.h"

namespace teamskill {

// Sixteen bytes long.
std::string bench_player_id(std::uint64_t number);

class BusyService final : private PoolObserver {
 public:
  // Returns once every player has played, and so is on the leaderboard.
  BusyService(std::uint64_t players, PoolSettings settings);
  ~BusyService() override;

  // Whether the API's index and history follow the pool. No traffic may be under way.
  void set_indexing(bool on);
  // Sends 4v4 matches among all the players until it is stopped. A rate of 0 is flat out.
  void send_matches(double per_second, const std::stop_token& stop);

  std::uint64_t players() const { return players_; }
  Seq seq() const { return pool_->snapshot()->totals.seq; }
  std::string url() const { return server_->url(); }

 private:
  void pool_reset(const std::shared_ptr<const PoolSnapshot>& /*snapshot*/) override {}
  void batch_committed(const std::shared_ptr<const Batch>& batch) override;
  void submit(std::size_t matches, std::mt19937_64& random, bool newcomers);

  const std::uint64_t players_;
  const std::filesystem::path folder_;
  std::atomic<bool> indexing_ = false;
  std::atomic<std::uint64_t> next_match_ = 0;
  std::unique_ptr<Service> service_;
  LivePool* pool_ = nullptr;
  std::unique_ptr<Api> api_;
  std::unique_ptr<HttpServer> server_;
};

}  // namespace teamskill
