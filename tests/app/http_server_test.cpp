#include "app/http/http_server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <list>

#include "app/http/client.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Echoes a body, but for the targets that say otherwise.
class HttpServerTest : public ::testing::Test {
 protected:
  void start(const ConnectionLimits& limits = {}) {
    server = std::move(*HttpServer::bind("127.0.0.1:0", limits));
    server->start([this](const Request& request) {
      ++requests;
      if (request.target == "/refuse") return problem(403, "refused", "not this one");
      if (request.target.starts_with("/stream")) {
        return Response{.stream = [whole = request.target == "/stream"](const ByteReceiver& write) {
          return write("one ") && write("") && write("two") && whole;
        }};
      }
      Response echo{.body = request.target};
      if (request.body)
        request.body([&](std::string_view bytes) { return echo.body += bytes, true; });
      return echo;
    });
  }
  HttpClient client() const { return std::move(*HttpClient::open(server->url())); }

  std::atomic<int> requests = 0;
  std::unique_ptr<HttpServer> server;
};

class RawClient {
 public:
  explicit RawClient(const HttpServer& server) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const std::string url = server.url();
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1)));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    EXPECT_EQ(::connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient() { ::close(socket_); }

  void send(std::string_view bytes) const {
    ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  bool hears_within(std::chrono::milliseconds wait) const {
    pollfd watched{.fd = socket_, .events = POLLIN, .revents = 0};
    return ::poll(&watched, 1, static_cast<int>(wait.count())) > 0;
  }
  // All that the server says before it closes the connection, which it must do.
  std::string rest() const {
    std::string all;
    for (std::array<char, 4096> buffer{}; hears_within(20s);) {
      const ssize_t count = ::recv(socket_, buffer.data(), buffer.size(), 0);
      if (count <= 0) return all;
      all.append(buffer.data(), count);
    }
    ADD_FAILURE() << "the connection stayed open after: " << all;
    return all;
  }

 private:
  int socket_;
};

TEST_F(HttpServerTest, PassesOnTheTargetAndTheBodyUntouched) {
  start();
  HttpClient http = client();
  EXPECT_EQ(http.get("/a%2Fb%3Fc%0A")->body, "/a%2Fb%3Fc%0A");
  const std::string body(300'000, 'x');
  EXPECT_EQ(http.post("/", "multipart/form-data; boundary=x", body)->body, "/" + body);
  EXPECT_EQ(http.post("/refuse", json_type, body)->problem(), "HTTP 403: not this one");
  EXPECT_EQ(http.post("/", json_type, "")->body, "/");
}

TEST_F(HttpServerTest, StreamsBothWaysAndShowsAStreamThatBroke) {
  start();
  HttpClient http = client();
  int chunks = 0;
  const auto source = [&](std::string& chunk) {
    if (++chunks <= 3) chunk = std::to_string(chunks);
    return Status{};
  };
  EXPECT_EQ(http.upload("/", json_type, source)->body, "/123");
  std::string received;
  const auto sink = [&](std::string_view bytes) { return received += bytes, Status{}; };
  EXPECT_TRUE(http.download("/stream", json_type, "", sink)->ok());
  EXPECT_EQ(received, "one two");
  EXPECT_FALSE(http.download("/stream-that-breaks", json_type, "", sink));
}

TEST_F(HttpServerTest, NeverTakesARefusedBodyForTheNextRequest) {
  start();
  const RawClient raw(*server);
  const std::string body = "GET /inner HTTP/1.1\r\n\r\n";
  raw.send("POST /refuse HTTP/1.1\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" +
           body);
  EXPECT_THAT(raw.rest(), StartsWith("HTTP/1.1 403"));
  EXPECT_EQ(requests, 1);
}

TEST_F(HttpServerTest, AnswersPipelinedRequestsInFull) {
  start();
  const RawClient raw(*server);
  raw.send(
      "GET /first HTTP/1.1\r\nRange: bytes=0-1\r\n\r\n"
      "POST /second HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(raw.rest(), AllOf(HasSubstr("/firstHTTP/1.1 200"), EndsWith("/second")));
}

TEST_F(HttpServerTest, DropsAClientThatTricklesItsHeaders) {
  start({.patience = 100ms});
  const RawClient raw(*server);
  raw.send("GET / HTTP/1.1\r\nSlow: ");
  int bytes = 0;
  for (; bytes < 1000 && !raw.hears_within(20ms); ++bytes) raw.send("x");
  EXPECT_LT(bytes, 1000);
  raw.rest();
  EXPECT_EQ(requests, 0);
}

TEST_F(HttpServerTest, RefusesOversizedHeaders) {
  start();
  const RawClient raw(*server);
  std::string head = "GET / HTTP/1.1\r\n";
  for (int i = 0; i < 10; ++i) head += "Long: " + std::string(4000, 'x') + "\r\n";
  raw.send(head + "\r\n");
  EXPECT_THAT(raw.rest(), StartsWith("HTTP/1.1 400"));
  EXPECT_EQ(requests, 0);
}

TEST_F(HttpServerTest, IdleConnectionsMakeWayForANewOne) {
  start({.connections = 4});
  std::list<RawClient> idle;
  for (int i = 0; i < 12; ++i) idle.emplace_back(*server);
  EXPECT_EQ(client().get("/still-here")->body, "/still-here");
  EXPECT_EQ(idle.front().rest(), "");
}

TEST_F(HttpServerTest, StopsWithoutWaitingForAnIdleClient) {
  start({.idle = 1h});
  HttpClient http = client();
  ASSERT_TRUE(http.get("/"));
  server.reset();
  EXPECT_THAT(http.get("/").error().message, StartsWith("no answer from http://127.0.0.1:"));
}

TEST_F(HttpServerTest, RefusesABadAddressOrAPortInUse) {
  start();
  EXPECT_TRUE(server->is_loopback());
  const std::string taken = server->url().substr(std::string_view("http://").size());
  EXPECT_THAT(HttpServer::bind(taken).error().message, HasSubstr("in use"));
  for (const char* address : {"8080", ":8080", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:80x"}) {
    EXPECT_THAT(HttpServer::bind(address).error().message, HasSubstr("HOST:PORT")) << address;
  }
  EXPECT_FALSE(HttpClient::open("127.0.0.1:8080"));
}

}  // namespace
}  // namespace teamskill
