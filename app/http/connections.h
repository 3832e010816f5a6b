// The server's clients: a thread for each, and limits that keep slow ones from hurting the rest.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>

namespace teamskill {

struct ConnectionLimits {
  // Past this, a new connection takes the place of the waiting one that was served longest ago.
  std::size_t connections = 512;
  std::chrono::milliseconds idle{60'000};  // Between requests.
  // During a request a client may keep the server waiting this long. Each `bytes_per_second` that
  // it sends or takes earns a second back, so trickling does not keep a request alive.
  std::chrono::milliseconds patience{10'000};
  std::size_t bytes_per_second = std::size_t{16} << 10;
};

// One client's socket, which it owns. Only `hang_up`, `stop_listening` and `waiting_since` may be
// called from other threads.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  Connection(int socket, const ConnectionLimits& limits) : socket_(socket), limits_(limits) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // False if the client left or stayed idle.
  bool await_request();
  // How many bytes were read: 0 at the end, and negative if the client was too slow.
  std::ptrdiff_t read(std::span<char> into);
  bool write(std::string_view bytes);
  // Discards what the client is still sending, since closing on it would destroy the response.
  void linger();

  int socket() const { return socket_; }
  void hang_up() const;
  void stop_listening() const;
  // When the current request was first awaited; the greatest time while the server is at work.
  Clock::time_point waiting_since() const { return waiting_since_; }

 private:
  bool wait(short event);
  void credit(std::size_t bytes);
  std::ptrdiff_t fill();

  const int socket_;
  const ConnectionLimits limits_;
  Clock::duration patience_{};
  Clock::time_point awaited_at_ = Clock::now();
  std::atomic<Clock::time_point> waiting_since_{awaited_at_};
  std::array<char, std::size_t{1} << 15> buffer_;
  std::span<const char> unread_;
};

// Runs `serve` for each connection, on a thread of its own, so that no request ever queues behind
// an idle keep-alive connection. One thread at a time may use it.
class Connections {
 public:
  Connections(const ConnectionLimits& limits, std::function<void(Connection&)> serve)
      : limits_(limits), serve_(std::move(serve)) {}
  ~Connections() { finish(); }

  // Takes the socket over. It is closed at once if every place is held by a request at work.
  void adopt(int socket);
  // Lets requests that have arrived be answered, and closes every connection.
  void finish();

 private:
  bool make_room();
  void join_finished();

  struct Place {
    std::jthread thread;
    Connection* connection = nullptr;  // Null once it has closed.
    bool evicted = false;
  };

  const ConnectionLimits limits_;
  const std::function<void(Connection&)> serve_;
  std::mutex mutex_;  // Guards each place's `connection`.
  std::list<Place> places_;
};

}  // namespace teamskill
