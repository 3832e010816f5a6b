// HTTP requests and responses as plain values, so that routes know nothing of sockets.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace teamskill {

inline constexpr std::string_view json_type = "application/json";
inline constexpr std::string_view json_lines_type = "application/x-ndjson";

// Takes the next bytes of a body. False means stop: no more are wanted or can be delivered.
using ByteReceiver = std::function<bool(std::string_view bytes)>;
// Hands a whole body to the receiver, piece by piece. False if it was cut short.
using ByteSender = std::function<bool(const ByteReceiver& receiver)>;

// A header that was not sent is empty.
struct Request {
  std::string method = "GET";
  std::string target = "/";  // As it was sent, not decoded.
  std::string host = {};
  std::string origin = {};
  std::string fetch_site = {};  // Sec-Fetch-Site.
  std::string authorization = {};
  std::string content_type = {};
  std::string content_length = {};
  // Null if there is none. Left unread until the request is allowed, and read at most once.
  ByteSender body = {};
};

struct Response {
  int status = 200;
  std::string content_type{json_type};
  std::string body = {};
  ByteSender stream = {};  // If set, it makes the body after the headers have gone.
  std::vector<std::pair<std::string, std::string>> headers = {};
};

// {"error": code, "message": message}. The code is a fixed word for programs to test.
[[nodiscard]] Response problem(int status, std::string_view code, std::string_view message);
[[nodiscard]] inline Response bad_request(std::string_view message) {
  return problem(400, "bad_request", message);
}
// The message of a body that `problem` made, or else the start of the body's first line.
[[nodiscard]] std::string problem_message(std::string_view body);

// A Content-Type without its parameters, in lower case.
[[nodiscard]] std::string media_type(std::string_view content_type);

}  // namespace teamskill
