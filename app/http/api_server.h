// The service's HTTP side: the API, the metrics and the web page.
#pragma once

#include <memory>
#include <string>

#include "app/http/api_config.h"
#include "ratings/result.h"

namespace teamskill {

class Api;
class HttpServer;
class Service;

class ApiServer {
 public:
  // Binds the address, attaches an observer to each pool, and answers from then on. Call it after
  // the pools are added and before they start, and destroy it after they have drained.
  static Result<std::unique_ptr<ApiServer>> start(const ApiConfig& config, Service& service);
  ~ApiServer();

  // http://HOST:PORT, with the port in use.
  std::string url() const;

 private:
  ApiServer(std::unique_ptr<Api> api, std::unique_ptr<HttpServer> server);

  std::unique_ptr<Api> api_;
  std::unique_ptr<HttpServer> server_;  // Last, so that it stops first.
};

}  // namespace teamskill
