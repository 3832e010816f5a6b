#include "app/http/message.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "stream/formats/words.h"

namespace teamskill {

Response problem(int status, std::string_view code, std::string_view message) {
  // A message may quote a URL, which need not be UTF-8.
  const nlohmann::json body{{"error", code}, {"message", message}};
  return {.status = status,
          .body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'};
}

std::string problem_message(std::string_view body) {
  const auto parsed = nlohmann::json::parse(body, nullptr, false);
  if (const auto message = parsed.find("message");
      message != parsed.end() && message->is_string()) {
    return *message;
  }
  return std::string(body.substr(0, std::min<std::size_t>(body.find_first_of("\r\n"), 200)));
}

std::string media_type(std::string_view content_type) {
  return lower_case(content_type.substr(0, content_type.find_first_of("; \t")));
}

}  // namespace teamskill
