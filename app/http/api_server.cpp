#include "app/http/api_server.h"

#include <utility>

#include "app/http/api.h"
#include "app/http/http_server.h"
#include "stream/service/service.h"

namespace teamskill {

Result<std::unique_ptr<ApiServer>> ApiServer::start(const ApiConfig& config, Service& service) {
  Result<std::unique_ptr<HttpServer>> server = HttpServer::bind(config.listen);
  TEAMSKILL_TRY(server);
  auto api =
      std::make_unique<Api>(config, policy_from_environment((*server)->is_loopback()), service);
  for (const auto& pool : service.pools()) pool->observe(api->observer_for(*pool));
  (*server)->start([api = api.get()](const Request& request) { return api->handle(request); });
  return std::unique_ptr<ApiServer>(new ApiServer(std::move(api), std::move(*server)));
}

ApiServer::ApiServer(std::unique_ptr<Api> api, std::unique_ptr<HttpServer> server)
    : api_(std::move(api)), server_(std::move(server)) {}

ApiServer::~ApiServer() = default;

std::string ApiServer::url() const { return server_->url(); }

}  // namespace teamskill
