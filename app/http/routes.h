// The API's routes. Api::handle has already let the request in, and found what the route needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "app/http/api_config.h"
#include "app/http/message.h"
#include "app/http/url.h"
#include "ratings/result.h"
#include "stream/formats/event_decoder.h"
#include "stream/pool.h"

namespace teamskill {

class PoolView;
class Service;
struct Refusal;

inline constexpr std::size_t page_size_max = 1000;
inline constexpr std::size_t posted_events_max = 100'000;

struct Call {
  const Request& request;
  const Query& query;
  const Service& service;
  const ApiConfig& config;
  const EventDecoder& decoder;
  PoolView* view = nullptr;                      // If the path names a pool.
  std::shared_ptr<const PoolSnapshot> snapshot = {};  // For Route::Kind::read.
  std::string id = {};                                // The path's last parameter.
  std::string body = {};

  // A query parameter; empty if it is absent.
  std::string_view text(std::string_view name) const;
  Result<std::uint64_t> count(std::string_view name, std::uint64_t fallback, std::uint64_t min,
                              std::uint64_t max) const;
  // The time to age players to: `given`, else the parameter `at`, else the pool's latest time.
  Result<TimeMs> at(TimeMs given = no_time) const;
};

// An error is the client's fault, and becomes a 400.
using Answer = Result<Response>;

struct Route {
  enum class Kind : std::uint8_t {
    open,   // Needs no pool's state.
    read,   // Needs the pool's, which this process must hold.
    write,  // Needs authority.
  };

  std::string_view method;
  std::string_view path;  // As OpenAPI writes it, with parameters in braces.
  Kind kind = Kind::open;
  Answer (*answer)(Call&) = nullptr;
};

[[nodiscard]] std::span<const Route> routes();

[[nodiscard]] Response refused(const Refusal& refusal, PoolView& view);

// service_routes.cpp
Answer get_health(Call& call);
Answer get_readiness(Call& call);
Answer get_prometheus_metrics(Call& call);
Answer get_pools(Call& call);
Answer get_status(Call& call);
Answer get_pool_metrics(Call& call);

// page_routes.cpp
Answer get_page(Call& call);
Answer get_asset(Call& call);
Answer get_openapi(Call& call);

// match_routes.cpp
Answer post_matches(Call& call);
Answer get_match(Call& call);
Answer get_rejections(Call& call);

// admin_routes.cpp
Answer post_admin(Call& call);

// player_routes.cpp
Answer get_player(Call& call);
Answer get_history(Call& call);
Answer get_partners(Call& call);
Answer post_lookup(Call& call);
Answer get_leaderboard(Call& call);
Answer get_subgroups(Call& call);

// matchmaking_routes.cpp
Answer post_predict(Call& call);
Answer post_balance(Call& call);
Answer post_matchmake(Call& call);

}  // namespace teamskill
