// The program's side of a conversation with a running service.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ratings/result.h"

namespace teamskill {

struct HttpReply {
  int status = 0;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  // One line for a person, with the service's own message if it sent one.
  std::string problem() const;
};

// Keeps one connection open. One thread at a time may use it. An error means that no whole reply
// came; a reply with a failing status is a value.
class HttpClient {
 public:
  // Fills `chunk`, which comes empty, with the next bytes to send. Leaving it empty ends the body.
  using BodySource = std::function<Status(std::string& chunk)>;
  using BodySink = std::function<Status(std::string_view bytes)>;

  // `url` is http://HOST[:PORT][/PREFIX] or the like, and targets are appended to it. Requests
  // carry the bearer token in TEAMSKILL_TOKEN, if that is set. Nothing is sent yet.
  static Result<HttpClient> open(std::string_view url);
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  // Targets are sent as they are: make them with `pool_target` and `percent_encode` (url.h).
  Result<HttpReply> get(std::string_view target);
  Result<HttpReply> post(std::string_view target, std::string_view content_type,
                         std::string_view body);
  // For a request too large to hold.
  Result<HttpReply> upload(std::string_view target, std::string_view content_type,
                           const BodySource& source);
  // For a reply too large to hold: a successful one goes to `sink` instead of HttpReply::body.
  Result<HttpReply> download(std::string_view target, std::string_view content_type,
                             std::string_view body, const BodySink& sink);

 private:
  struct Connection;
  explicit HttpClient(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

}  // namespace teamskill
