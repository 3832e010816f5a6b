// Carries requests from a socket to a handler, and its responses back.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "app/http/connections.h"
#include "app/http/message.h"
#include "ratings/result.h"

namespace teamskill {

class HttpServer {
 public:
  // Many threads call it at once.
  using Handler = std::function<Response(const Request&)>;

  // `address` is HOST:PORT or [IPV6]:PORT, and port 0 takes any that is free. Clients can connect
  // from now on, but wait until `start`.
  static Result<std::unique_ptr<HttpServer>> bind(std::string_view address,
                                                  const ConnectionLimits& limits = {});
  // Returns once the requests that had arrived are answered.
  virtual ~HttpServer() = default;

  virtual void start(Handler handler) = 0;
  // http://HOST:PORT, with the port in use.
  virtual std::string url() const = 0;
  virtual bool is_loopback() const = 0;
};

}  // namespace teamskill
