#include "app/http/routes.h"

#include <array>
#include <charconv>

#include "app/http/json_writer.h"
#include "app/http/pool_view.h"
#include "stream/formats/time_text.h"

namespace teamskill {

std::span<const Route> routes() {
  using enum Route::Kind;
  static constexpr auto all = std::to_array<Route>({
      {"GET", "/", open, get_page},
      {"GET", "/assets/{file}", open, get_asset},
      {"GET", "/openapi.json", open, get_openapi},
      {"GET", "/healthz", open, get_health},
      {"GET", "/readyz", open, get_readiness},
      {"GET", "/metrics", open, get_prometheus_metrics},
      {"GET", "/v1/pools", open, get_pools},
      {"GET", "/v1/pools/{pool}/status", read, get_status},
      {"GET", "/v1/pools/{pool}/metrics", open, get_pool_metrics},
      {"POST", "/v1/pools/{pool}/matches", write, post_matches},
      {"GET", "/v1/pools/{pool}/matches/{id}", read, get_match},
      {"GET", "/v1/pools/{pool}/rejections", read, get_rejections},
      {"GET", "/v1/pools/{pool}/players/{id}", read, get_player},
      {"GET", "/v1/pools/{pool}/players/{id}/history", read, get_history},
      {"GET", "/v1/pools/{pool}/players/{id}/partners", read, get_partners},
      {"POST", "/v1/pools/{pool}/lookup", read, post_lookup},
      {"GET", "/v1/pools/{pool}/leaderboard", read, get_leaderboard},
      {"GET", "/v1/pools/{pool}/subgroups", read, get_subgroups},
      {"GET", "/v1/pools/{pool}/seasons", read, get_seasons},
      {"GET", "/v1/pools/{pool}/seasons/{id}", read, get_season},
      {"POST", "/v1/pools/{pool}/predict", read, post_predict},
      {"POST", "/v1/pools/{pool}/balance", read, post_balance},
      {"POST", "/v1/pools/{pool}/matchmake", read, post_matchmake},
      {"POST", "/v1/pools/{pool}/admin/{action}", write, post_admin},
  });
  return all;
}

std::string_view Call::text(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::string_view() : found->second;
}

Result<std::uint64_t> Call::count(std::string_view name, std::uint64_t fallback, std::uint64_t min,
                                  std::uint64_t max) const {
  const std::string_view digits = text(name);
  if (digits.empty()) return fallback;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc{} && end == digits.data() + digits.size() && value >= min &&
      value <= max) {
    return value;
  }
  return Error{std::string(name) + ": expected a whole number from " + std::to_string(min) +
               " to " + std::to_string(max)};
}

Result<TimeMs> Call::at(TimeMs given) const {
  if (given != no_time) return given;
  if (text("at").empty()) return snapshot->totals.latest_time;
  if (const std::optional<TimeMs> time = parse_time(text("at"))) return *time;
  return Error{"at: expected a time such as 2026-05-01T12:00:00Z, with any + written as %2B"};
}

Response refused(const Refusal& refusal, PoolView& view) {
  using Kind = Refusal::Kind;
  if (refusal.kind == Kind::invalid) return bad_request(refusal.message);
  if (refusal.kind == Kind::not_found) return problem(404, "not_found", refusal.message);
  const bool elsewhere = refusal.kind == Kind::not_here;
  const PoolStatus status = view.pool().status();
  JsonWriter json;
  json.field("error", elsewhere ? "not_here" : "unavailable").field("message", refusal.message);
  json.field("state", pool_state_names[static_cast<std::size_t>(status.state)]);
  Response response = json.optional_field("holder", status.holder).finish(elsewhere ? 409 : 503);
  if (!elsewhere) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace teamskill
