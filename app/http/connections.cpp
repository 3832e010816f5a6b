#include "app/http/connections.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "sharding/turns.h"

namespace teamskill {
namespace {

bool should_retry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Connection::~Connection() { ::close(socket_); }

bool Connection::await_request() {
  awaited_at_ = Clock::now();
  patience_ = limits_.idle;
  const bool arrived = !unread_.empty() || (wait(POLLIN) && fill() > 0);
  patience_ = limits_.patience;
  return arrived;
}

std::ptrdiff_t Connection::read(std::span<char> into) {
  if (unread_.empty()) {
    if (const std::ptrdiff_t filled = fill(); filled <= 0) return filled;
  }
  const std::size_t count = std::min(into.size(), unread_.size());
  std::copy_n(unread_.begin(), count, into.begin());
  unread_ = unread_.subspan(count);
  return static_cast<std::ptrdiff_t>(count);
}

bool Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
      credit(sent);
    } else if (!should_retry() || !wait(POLLOUT)) {
      return false;
    }
  }
  return true;
}

void Connection::linger() {
  ::shutdown(socket_, SHUT_WR);
  const Clock::time_point deadline = Clock::now() + patience_;
  while (Clock::now() < deadline && fill() > 0) {
  }
}

void Connection::hang_up() const { ::shutdown(socket_, SHUT_RDWR); }

void Connection::stop_listening() const { ::shutdown(socket_, SHUT_RD); }

bool Connection::wait(short event) {
  if (patience_ <= Clock::duration::zero()) return false;
  const Clock::time_point start = Clock::now();
  pollfd watched{.fd = socket_, .events = event, .revents = 0};
  waiting_since_ = awaited_at_;
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(patience_);
  const int ready = ::poll(&watched, 1, static_cast<int>(timeout.count()));
  const bool interrupted = ready < 0 && errno == EINTR;
  waiting_since_ = Clock::time_point::max();
  patience_ -= Clock::now() - start;
  return ready > 0 || interrupted;
}

void Connection::credit(std::size_t bytes) {
  const std::chrono::microseconds earned(bytes * 1'000'000 / limits_.bytes_per_second);
  patience_ = std::min<Clock::duration>(patience_ + earned, limits_.patience);
}

std::ptrdiff_t Connection::fill() {
  for (;;) {
    const ssize_t count = ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (count >= 0) {
      unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
      credit(count);
      return count;
    }
    if (!should_retry() || !wait(POLLIN)) return -1;
  }
}

void Connections::adopt(int socket) {
  auto connection = std::make_unique<Connection>(socket, limits_);
  const std::lock_guard lock(mutex_);
  join_finished();
  if (!make_room()) return;
  Place& place = places_.emplace_back();
  place.connection = connection.get();
  try {
    place.thread = std::jthread([this, &place, connection = std::move(connection)] {
      make_thread_prompt();
      serve_(*connection);
      const std::lock_guard closing(mutex_);
      place.connection = nullptr;
    });
  } catch (const std::system_error&) {
    // The system has no thread to spare, which should cost one client and not the service.
    places_.pop_back();
  }
}

void Connections::finish() {
  {
    const std::lock_guard lock(mutex_);
    for (const Place& place : places_) {
      if (place.connection != nullptr) place.connection->stop_listening();
    }
  }
  for (Place& place : places_) place.thread.join();
  places_.clear();
}

bool Connections::make_room() {
  std::size_t held = 0;
  Place* stalest = nullptr;
  auto stalest_since = Connection::Clock::time_point::max();
  for (Place& place : places_) {
    if (place.evicted) continue;
    ++held;
    if (const auto since = place.connection->waiting_since(); since < stalest_since) {
      stalest = &place;
      stalest_since = since;
    }
  }
  if (held < limits_.connections) return true;
  if (stalest == nullptr) return false;
  stalest->connection->hang_up();
  stalest->evicted = true;
  return true;
}

void Connections::join_finished() {
  places_.remove_if([](const Place& place) { return place.connection == nullptr; });
}

}  // namespace teamskill
