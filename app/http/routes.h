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
  PoolView* view = nullptr;                           // If the path names a pool.
  std::shared_ptr<const PoolSnapshot> snapshot = {};  // For Route::Kind::read.
  std::string id = {};                                // The path's last parameter.
  std::string body = {};

  // A query parameter; empty if it is absent.
  std::string_view text(std::string_view name) const;
  Result<std::uint64_t> count(std::string_view name, std::uint64_t fallback, std::uint64_t min,
                              std::uint64_t max) const;
  Result<std::uint64_t> offset() const { return count("offset", 0, 0, UINT32_MAX); }
  Result<std::uint64_t> limit() const { return count("limit", 100, 1, page_size_max); }
  // The time to age players to: `given`, else the parameter `at`, else the pool's latest time.
  Result<TimeMs> at(TimeMs given = no_time) const;
};

struct Route {
  enum class Kind : std::uint8_t {
    open,   // Needs no pool's state.
    read,   // Needs the pool's, which this process must hold.
    write,  // Needs authority.
  };

  std::string_view method;
  std::string_view path;  // As OpenAPI writes it, with parameters in braces.
  Kind kind = Kind::open;
  // An error is the client's fault, and becomes a 400.
  Result<Response> (*answer)(Call&) = nullptr;
};

[[nodiscard]] std::span<const Route> routes();

[[nodiscard]] Response refused(const Refusal& refusal, PoolView& view);

// service_routes.cpp
Result<Response> get_health(Call& call);
Result<Response> get_readiness(Call& call);
Result<Response> get_prometheus_metrics(Call& call);
Result<Response> get_pools(Call& call);
Result<Response> get_status(Call& call);
Result<Response> get_pool_metrics(Call& call);

// page_routes.cpp
Result<Response> get_page(Call& call);
Result<Response> get_asset(Call& call);
Result<Response> get_openapi(Call& call);

// match_routes.cpp
Result<Response> post_matches(Call& call);
Result<Response> get_match(Call& call);
Result<Response> get_rejections(Call& call);

// admin_routes.cpp
Result<Response> post_admin(Call& call);
Result<Response> get_seasons(Call& call);
Result<Response> get_season(Call& call);

// player_routes.cpp
Result<Response> get_player(Call& call);
Result<Response> get_history(Call& call);
Result<Response> get_partners(Call& call);
Result<Response> post_lookup(Call& call);
Result<Response> get_leaderboard(Call& call);
Result<Response> get_subgroups(Call& call);

// matchmaking_routes.cpp
Result<Response> post_predict(Call& call);
Result<Response> post_balance(Call& call);
Result<Response> post_matchmake(Call& call);

}  // namespace teamskill
