// httplib speaks the protocol. The sockets are ours (connections.h), because its own give every
// read a fresh timeout and let idle connections use up a fixed pool of threads.
#include "app/http/http_server.h"

#include <arpa/inet.h>
#include <httplib.h>
#include <sys/socket.h>

#include <atomic>
#include <charconv>
#include <cstdint>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

namespace teamskill {
namespace {

constexpr std::size_t head_bytes_max = std::size_t{32} << 10;
constexpr std::size_t gathered_bytes_max = std::size_t{64} << 10;

// One request and its response. httplib's releases ask for different methods, so this has them all.
class Exchange final : public httplib::Stream {
 public:
  explicit Exchange(Connection& connection) : connection_(connection) {}

  ssize_t read(char* bytes, std::size_t size) override {
    if (allowance_ == 0) return -1;
    const ssize_t count = connection_.read({bytes, std::min(size, allowance_)});
    allowance_ = count > 0 ? allowance_ - count : 0;
    return count;
  }
  ssize_t write(const char* bytes, std::size_t size) override {
    if (gathered_) gathered_->append(bytes, size);
    return gathered_ || connection_.write({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }
  socket_t socket() const override { return connection_.socket(); }
  bool is_readable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  // NOLINTBEGIN(modernize-use-override,readability-convert-member-functions-to-static)
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  // NOLINTEND(modernize-use-override,readability-convert-member-functions-to-static)

  // Keeps from httplib all that it would act on: routes, ranges, forms and compression.
  void take_head(httplib::Request& head) {
    request_ = {.method = head.method,
                .target = head.target,
                .host = head.get_header_value("Host"),
                .origin = head.get_header_value("Origin"),
                .fetch_site = head.get_header_value("Sec-Fetch-Site"),
                .authorization = head.get_header_value("Authorization"),
                .content_type = head.get_header_value("Content-Type"),
                .content_length = head.get_header_value("Content-Length")};
    has_body_ = head.has_header("Transfer-Encoding") ||
                (!request_.content_length.empty() && request_.content_length != "0");
    read_whole_ = !has_body_;
    allowance_ = 0;
    head.path = "/";
    head.ranges.clear();
    head.headers.erase("Content-Type");
    head.headers.erase("Accept-Encoding");
  }

  Response answer(const HttpServer::Handler& handler, const httplib::ContentReader* reader) {
    if (has_body_ && reader != nullptr) {
      request_.body = [&](const ByteReceiver& receiver) { return read_body(*reader, receiver); };
    }
    return handler(request_);
  }

  // httplib writes a response's head and body apart, which would wake the client twice.
  void gather_writes() { gathered_.emplace(); }
  bool send_gathered() { return !gathered_ || connection_.write(*gathered_); }

  // If not, what follows on the connection is not the start of a request.
  bool read_whole() const { return read_whole_; }

 private:
  bool read_body(const httplib::ContentReader& reader, const ByteReceiver& receiver) {
    // The allowance bounds what lies between two pieces: a chunk's size line, or trailers.
    allowance_ = head_bytes_max;
    read_whole_ = reader([&](const char* bytes, std::size_t size) {
      allowance_ = head_bytes_max;
      return receiver({bytes, size});
    });
    allowance_ = 0;
    return read_whole_;
  }

  Connection& connection_;
  std::size_t allowance_ = head_bytes_max;
  Request request_;
  std::optional<std::string> gathered_;
  bool has_body_ = false;
  bool read_whole_ = false;
};

// httplib gives its handlers no way to the stream that they serve.
thread_local Exchange* current_exchange = nullptr;

void deliver(Response response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!current_exchange->read_whole()) out.set_header("Connection", "close");
  if (!response.stream) {
    out.set_header("Content-Type", response.content_type);
    if (response.body.size() <= gathered_bytes_max) current_exchange->gather_writes();
    out.body = std::move(response.body);
    return;
  }
  // A failure leaves the last chunk unsent, so the client cannot take a part for the whole.
  const auto provide = [stream = std::move(response.stream)](std::size_t, httplib::DataSink& sink) {
    const bool whole = stream([&](std::string_view bytes) {
      return bytes.empty() || sink.write(bytes.data(), bytes.size());
    });
    if (whole) sink.done();
    return whole;
  };
  out.set_chunked_content_provider(response.content_type, provide);
}

struct BoundAddress {
  std::string authority;
  bool loopback = false;
};

BoundAddress bound_address(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), port.data(),
                port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string ip = host.data();
  return {(address.ss_family == AF_INET6 ? '[' + ip + ']' : ip) + ':' + port.data(),
          ip.starts_with("127.") || ip == "::1"};
}

// Newer releases of httplib want the two addresses as well, which nothing here reads.
template <typename Protocol>
bool process(Protocol& protocol, Exchange& exchange, bool& closed) {
  const auto setup = [&](httplib::Request& head) { exchange.take_head(head); };
  if constexpr (requires { protocol.process_request(exchange, false, closed, setup); }) {
    return protocol.process_request(exchange, false, closed, setup);
  } else {
    return protocol.process_request(exchange, "", 0, "", 0, false, closed, setup);
  }
}

class Listener final : public HttpServer, public httplib::Server {
 public:
  explicit Listener(const ConnectionLimits& limits)
      : connections_(limits, [this](Connection& connection) { serve(connection); }) {
    new_task_queue = [] { return new httplib::ThreadPool(1); };
    set_tcp_nodelay(true);
    set_payload_max_length(SIZE_MAX);  // Each route has its own limit.
    set_keep_alive_max_count(1'000'000'000);
    set_keep_alive_timeout(std::chrono::ceil<std::chrono::seconds>(limits.idle).count());
    // The default, SO_REUSEPORT, would let a second service share the port without a word.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
  }

  ~Listener() override {
    stopping_ = true;
    // Server::stop does nothing until the accepting thread has got going.
    if (const socket_t socket = svr_sock_.exchange(INVALID_SOCKET); socket != INVALID_SOCKET) {
      ::shutdown(socket, SHUT_RDWR);
      if (acceptor_.joinable()) acceptor_.join();
      ::close(socket);
    }
    connections_.finish();
  }

  bool open(const std::string& host, int port) {
    if (!bind_to_port(host, port)) return false;
    ::listen(svr_sock_,
             SOMAXCONN);  // httplib's backlog of 5 makes a burst of clients wait seconds.
    address_ = bound_address(svr_sock_);
    return true;
  }

  void start(HttpServer::Handler handler) override {
    handler_ = std::move(handler);
    set_pre_routing_handler([this](const httplib::Request& head, httplib::Response& out) {
      if (head.method == "POST") return HandlerResponse::Unhandled;
      deliver(current_exchange->answer(handler_, nullptr), out);
      return HandlerResponse::Handled;
    });
    Post("/", [this](const httplib::Request& /*head*/, httplib::Response& out,
                     const httplib::ContentReader& reader) {
      deliver(current_exchange->answer(handler_, &reader), out);
    });
    acceptor_ = std::jthread([this] { listen_after_bind(); });
  }

  std::string url() const override { return "http://" + address_.authority; }
  bool is_loopback() const override { return address_.loopback; }

  using httplib::Server::process_request;

 private:
  bool process_and_close_socket(socket_t socket) override {
    connections_.adopt(socket);
    return true;
  }

  void serve(Connection& connection) {
    for (bool closed = false; !closed && !stopping_ && connection.await_request();) {
      Exchange exchange(connection);
      current_exchange = &exchange;
      const bool answered = process(*this, exchange, closed);
      closed = !exchange.send_gathered() || !answered || closed || !exchange.read_whole();
      current_exchange = nullptr;
      if (!exchange.read_whole()) connection.linger();
    }
  }

  HttpServer::Handler handler_;
  BoundAddress address_;
  std::atomic<bool> stopping_ = false;
  Connections connections_;
  std::jthread acceptor_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::bind(std::string_view address,
                                                     const ConnectionLimits& limits) {
  const std::string failure = "cannot listen on \"" + std::string(address) + "\": ";
  const std::size_t colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  const std::string_view digits = address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  if (colon == std::string_view::npos || host.empty() || error != std::errc{} ||
      end != digits.data() + digits.size()) {
    return Error{failure + "expected HOST:PORT, such as 127.0.0.1:8080"};
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  auto listener = std::make_unique<Listener>(limits);
  errno = 0;
  if (!listener->open(std::string(host), port)) {
    const bool from_bind = errno == EADDRINUSE || errno == EADDRNOTAVAIL || errno == EACCES;
    return Error{failure + (from_bind ? std::generic_category().message(errno) : "unknown host") +
                 "; choose another address with --listen"};
  }
  return std::unique_ptr<HttpServer>(std::move(listener));
}

}  // namespace teamskill
