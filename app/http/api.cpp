#include "app/http/api.h"

#include <charconv>
#include <utility>

#include "app/http/pool_view.h"
#include "app/http/routes.h"
#include "stream/service/service.h"

namespace teamskill {
namespace {

struct PathValues {
  std::optional<std::string> pool;
  std::string id;
};

std::optional<PathValues> match_path(std::string_view pattern,
                                     std::span<const std::string> segments) {
  PathValues values;
  for (const std::string& segment : segments) {
    if (pattern.size() <= 1) return std::nullopt;
    const std::string_view part = pattern.substr(1, pattern.find('/', 1) - 1);
    pattern.remove_prefix(1 + part.size());
    if (part == "{pool}") {
      values.pool = segment;
    } else if (part.starts_with('{')) {
      values.id = segment;
    } else if (part != segment) {
      return std::nullopt;
    }
  }
  return pattern.size() <= 1 ? std::optional(std::move(values)) : std::nullopt;
}

Response too_large(std::size_t limit) {
  return problem(
      413, "too_large",
      "the body is over this request's limit of " + std::to_string(limit >> 20) + " MiB");
}

Response not_held(PoolView& view) {
  const PoolStatus status = view.pool().status();
  std::string message = "pool " + view.pool().name();
  if (status.state == PoolState::unassigned) {
    message += status.holder.empty() ? " is not held by this instance, and its holder is not known"
                                     : " is held by " + status.holder;
    return refused({Refusal::Kind::not_here, message}, view);
  }
  message += " is " + std::string(pool_state_names[static_cast<std::size_t>(status.state)]);
  if (!status.trouble.empty()) message += ": " + status.trouble;
  return refused({Refusal::Kind::unavailable, message}, view);
}

}  // namespace

// One request's part of a budget, given back when the request ends.
class Api::BodyShare {
 public:
  explicit BodyShare(BodyBudget& budget) : budget_(budget) {}
  BodyShare(const BodyShare&) = delete;
  BodyShare& operator=(const BodyShare&) = delete;
  ~BodyShare() { budget_.held -= taken_; }

  // Returns the refusal, if there is one.
  std::optional<Response> read(const Request& request, std::size_t limit, std::string& body) {
    if (!request.body) return std::nullopt;
    const std::string& length = request.content_length;
    std::size_t declared = 0;
    const auto parsed = std::from_chars(length.data(), length.data() + length.size(), declared);
    if (declared > limit || parsed.ec == std::errc::result_out_of_range) return too_large(limit);
    body.reserve(declared);

    std::optional<Response> refusal;
    const bool whole = request.body([&](std::string_view bytes) {
      taken_ += bytes.size();
      const bool fits_budget = (budget_.held += bytes.size()) <= budget_.bytes_max;
      if (taken_ > limit) {
        refusal = too_large(limit);
      } else if (!fits_budget) {
        refusal = problem(503, "unavailable", "too many large requests are under way: try again");
      } else {
        body += bytes;
      }
      return !refusal;
    });
    if (whole || refusal) return refusal;
    return bad_request("the body was cut short, came too slowly, or is in an unknown encoding");
  }

 private:
  BodyBudget& budget_;
  std::size_t taken_ = 0;
};

Api::Api(ApiConfig config, AccessPolicy policy, const Service& service)
    : config_(std::move(config)),
      policy_(std::move(policy)),
      decoder_(config_.input),
      service_(service) {
  for (const std::unique_ptr<LivePool>& pool : service.pools()) {
    views_[pool->name()] = std::make_unique<PoolView>(*pool, config_);
  }
}

Api::~Api() = default;

PoolObserver& Api::observer_for(const LivePool& pool) { return *views_.at(pool.name()); }

Response Api::handle(const Request& request) {
  Response response = dispatch(request);
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

Response Api::dispatch(const Request& request) {
  const Result<RequestTarget> target = parse_target(request.target);
  if (!target) return bad_request(target.error().message);
  const std::string_view method =
      request.method == "HEAD" ? "GET" : std::string_view(request.method);
  for (const Route& route : routes()) {
    std::optional<PathValues> values = match_path(route.path, target->segments);
    if (!values) continue;
    if (route.method != method) {
      Response response = problem(405, "method_not_allowed", "use " + std::string(route.method));
      response.headers.emplace_back("Allow", route.method);
      return response;
    }
    if (auto response = refusal(policy_, request, route.kind == Route::Kind::write))
      return *response;

    Call call{request, target->query, service_, config_, decoder_};
    call.id = std::move(values->id);
    // Clients tidy the segments "." and ".." out of a path, however they are escaped.
    if (route.kind == Route::Kind::read && !call.text("id").empty()) call.id = call.text("id");
    if (values->pool) {
      const auto view = views_.find(*values->pool);
      if (view == views_.end()) {
        return problem(404, "not_found",
                       "no pool is named \"" + *values->pool + "\": see /v1/pools");
      }
      call.view = view->second.get();
    }
    return run(route, call);
  }
  return problem(404, "not_found", "there is no such path: see /openapi.json");
}

Response Api::run(const Route& route, Call& call) {
  const bool writes = route.kind == Route::Kind::write;
  const bool imports = route.answer == post_admin && call.id == "import";
  BodyShare share(imports ? import_bodies_ : writes ? write_bodies_ : query_bodies_);
  const std::size_t limit = imports  ? import_body_bytes_max
                            : writes ? write_body_bytes_max
                                     : query_body_bytes_max;
  if (auto response = share.read(call.request, limit, call.body)) return *response;

  // These can take many times their body's size in memory, and many milliseconds.
  const bool is_large = route.answer == post_balance || route.answer == post_matchmake ||
                        (!writes && call.body.size() > query_body_bytes_max / 64);
  if (is_large) large_queries_.acquire();
  const auto release = [](std::counting_semaphore<>* turns) { turns->release(); };
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> turn(
      is_large ? &large_queries_ : nullptr);

  // Only now, so that a slow client never makes the pool keep old state.
  if (route.kind == Route::Kind::read) {
    call.snapshot = call.view->pool().snapshot();
    if (!call.snapshot) return not_held(*call.view);
  }
  Result<Response> answer = route.answer(call);
  return answer ? std::move(*answer) : bad_request(answer.error().message);
}

}  // namespace teamskill
