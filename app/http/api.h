// Answers a request: finds its route, checks who is asking, and reads its body within limits.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <semaphore>
#include <string>

#include "app/http/access.h"
#include "app/http/api_config.h"
#include "app/http/message.h"
#include "stream/formats/event_decoder.h"

namespace teamskill {

class LivePool;
class PoolObserver;
class PoolView;
class Service;
struct Call;
struct Route;

inline constexpr std::size_t query_body_bytes_max = std::size_t{4} << 20;
inline constexpr std::size_t write_body_bytes_max = std::size_t{64} << 20;
inline constexpr std::size_t import_body_bytes_max = std::size_t{4} << 30;

class Api {
 public:
  Api(ApiConfig config, AccessPolicy policy, const Service& service);
  ~Api();

  // Must be told of all that the pool commits.
  PoolObserver& observer_for(const LivePool& pool);

  // Any number of threads may call it at once.
  Response handle(const Request& request);

 private:
  // Bodies held in memory, over all connections.
  struct BodyBudget {
    const std::size_t bytes_max;
    std::atomic<std::size_t> held = 0;
  };
  class BodyShare;
  static constexpr std::ptrdiff_t large_queries_max = 4;

  Response dispatch(const Request& request);
  Response run(const Route& route, Call& call);

  const ApiConfig config_;
  const AccessPolicy policy_;
  const EventDecoder decoder_;
  const Service& service_;
  std::map<std::string, std::unique_ptr<PoolView>, std::less<>> views_;
  // Apart, so that those who may only read cannot crowd out those who write.
  BodyBudget query_bodies_{32 * query_body_bytes_max};
  BodyBudget write_bodies_{8 * write_body_bytes_max};
  BodyBudget import_bodies_{import_body_bytes_max};
  std::counting_semaphore<> large_queries_{large_queries_max};
};

}  // namespace teamskill
