#include "app/http/client.h"

#include <httplib.h>

#include <csignal>
#include <cstdlib>
#include <regex>
#include <utility>

#include "app/http/access.h"
#include "app/http/message.h"

namespace teamskill {
namespace {

constexpr time_t connect_seconds = 5;
constexpr time_t write_seconds = 120;
// An operator's command answers when it has taken effect, and a long history is slow to recompute.
constexpr time_t reply_seconds = 24 * 3600;

}  // namespace

struct HttpClient::Connection {
  Connection(std::string origin, std::string prefix)
      : origin(std::move(origin)), prefix(std::move(prefix)), client(this->origin) {}

  std::string path(std::string_view target) const { return prefix + std::string(target); }

  Result<HttpReply> reply(httplib::Result result) const {
    if (!result) {
      return Error{"no answer from " + origin + " (" + to_string(result.error()) +
                   "): check that `teamskill serve` is running there"};
    }
    return HttpReply{result->status, std::move(result->body)};
  }

  std::string origin;
  std::string prefix;
  httplib::Client client;
};

std::string HttpReply::problem() const {
  return "HTTP " + std::to_string(status) + ": " + problem_message(body);
}

Result<HttpClient> HttpClient::open(std::string_view url) {
  static const std::regex shape(
      R"((https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?)((?:/[^/?#\s]+)*)/?)");
  const std::string text(url);
  std::smatch parts;
  if (text.size() > 2048 || !std::regex_match(text, parts, shape) ||
      (parts[2].matched && std::stoi(parts[2]) > 65535)) {
    return Error{"\"" + text + "\" is not a service's URL, such as http://127.0.0.1:8080"};
  }
  // A service that hangs up is an error to report, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);

  auto connection = std::make_unique<Connection>(parts[1], parts[3]);
  httplib::Client& client = connection->client;
  client.set_keep_alive(true);
  client.set_tcp_nodelay(true);
  client.set_connection_timeout(connect_seconds);
  client.set_write_timeout(write_seconds);
  client.set_read_timeout(reply_seconds);
  if (const std::string token = token_from_environment(); !token.empty()) {
    client.set_bearer_token_auth(token);
  }
  return HttpClient(std::move(connection));
}

HttpClient::HttpClient(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)) {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

Result<HttpReply> HttpClient::get(std::string_view target) {
  return connection_->reply(connection_->client.Get(connection_->path(target)));
}

Result<HttpReply> HttpClient::post(std::string_view target, std::string_view content_type,
                                   std::string_view body) {
  return connection_->reply(connection_->client.Post(connection_->path(target), body.data(),
                                                     body.size(), std::string(content_type)));
}

Result<HttpReply> HttpClient::upload(std::string_view target, std::string_view content_type,
                                     const BodySource& source) {
  Status read;
  std::string chunk;
  const auto provide = [&](std::size_t /*offset*/, httplib::DataSink& sink) {
    chunk.clear();
    read = source(chunk);
    if (!read) return false;
    if (!chunk.empty()) return sink.write(chunk.data(), chunk.size());
    sink.done();
    return true;
  };
  httplib::Result result =
      connection_->client.Post(connection_->path(target), provide, std::string(content_type));
  TEAMSKILL_TRY(read);
  return connection_->reply(std::move(result));
}

Result<HttpReply> HttpClient::download(std::string_view target, std::string_view content_type,
                                       std::string_view body, const BodySink& sink) {
  HttpReply reply;
  Status written;
  httplib::Request request;
  request.method = "POST";
  request.path = connection_->path(target);
  request.body = body;
  request.set_header("Content-Type", std::string(content_type));
  request.response_handler = [&](const httplib::Response& response) {
    reply.status = response.status;
    return true;
  };
  request.content_receiver = [&](const char* bytes, std::size_t size, auto /*offset*/,
                                 auto /*total*/) {
    if (reply.ok()) {
      written = sink({bytes, size});
    } else {
      reply.body.append(bytes, size);
    }
    return static_cast<bool>(written);
  };
  const Result<HttpReply> sent = connection_->reply(connection_->client.send(request));
  TEAMSKILL_TRY(written);
  TEAMSKILL_TRY(sent);
  return reply;
}

}  // namespace teamskill
