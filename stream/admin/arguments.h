#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "stream/admin/request.h"

namespace teamskill {

using Json = nlohmann::ordered_json;

// A request's arguments. An absent or null one reads as nothing, and so does one of the wrong
// type, which `check` then reports.
class Arguments {
 public:
  // Borrows the body. With `has_data`, the arguments are its first line and the rest is `data`.
  static Result<Arguments, Refusal> parse(std::string_view body, bool has_data);

  bool flag(const std::string& key);
  std::optional<double> number(const std::string& key, double least, double most);
  std::optional<TimeMs> time(const std::string& key);
  // As in events, an integer is the same as its digits.
  std::optional<std::string> text(const std::string& key);
  std::string required_text(const std::string& key);
  std::vector<std::string> texts(const std::string& key);
  std::map<std::string, std::string> settings(const std::string& key);
  std::string_view data() const { return data_; }

  // Call it after reading them all: one that was never read is unknown, and refused.
  Result<std::monostate, Refusal> check() const;

 private:
  Arguments(Json object, std::string_view data) : object_(std::move(object)), data_(data) {}
  const Json* find(const std::string& key);
  void complain(const std::string& key, std::string_view wanted);

  Json object_;
  std::string_view data_;
  std::set<std::string> known_;
  std::string complaint_;
};

inline Refusal invalid_request(std::string message) {
  return {Refusal::Kind::invalid, std::move(message)};
}

// Takes the first line off the text, and returns it with no line end.
std::string_view take_line(std::string_view& text);

// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(const Json& value);
[[nodiscard]] Json json_time(TimeMs time);

}  // namespace teamskill
