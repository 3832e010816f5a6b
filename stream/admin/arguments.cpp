#include "stream/admin/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "stream/formats/time_text.h"

namespace teamskill {
namespace {

constexpr std::size_t arguments_bytes_max = 16 << 20;
constexpr std::size_t text_bytes_max = 1000;
constexpr std::size_t members_max = 200;

std::optional<std::string> as_text(const Json& value) {
  if (value.is_number_integer()) return value.dump();
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  return text.empty() || text.size() > text_bytes_max ? std::nullopt : std::optional(text);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_time(TimeMs time) { return time == no_time ? Json() : Json(format_time(time)); }

Result<Arguments, Refusal> Arguments::parse(std::string_view body, bool has_data) {
  const std::string_view head = has_data ? take_line(body) : std::exchange(body, {});
  if (head.empty()) return Arguments(Json::object(), body);
  if (head.size() > arguments_bytes_max) return invalid_request("the arguments are over 16 MiB");
  // An ordered object finds its members one by one, and copies nested ones as it grows.
  std::size_t members = 0;
  bool sprawls = false;
  const auto keeps = [&](int depth, Json::parse_event_t event, const Json&) {
    members += event == Json::parse_event_t::key ? 1 : 0;
    sprawls = sprawls || depth > 2 || members > members_max;
    return !sprawls;
  };
  Json object = Json::parse(head, keeps, false);
  if (sprawls || !object.is_object()) {
    return invalid_request(has_data ? "the body's first line must be a JSON object of arguments"
                                    : "the body must be a JSON object of arguments");
  }
  return Arguments(std::move(object), body);
}

const Json* Arguments::find(const std::string& key) {
  known_.insert(key);
  const auto found = object_.find(key);
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

void Arguments::complain(const std::string& key, std::string_view wanted) {
  if (complaint_.empty()) complaint_ = fmt::format("`{}` must be {}", key, wanted);
}

bool Arguments::flag(const std::string& key) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_boolean()) complain(key, "true or false");
  return value != nullptr && *value == true;
}

std::optional<double> Arguments::number(const std::string& key, double least, double most) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_number() && *value >= least && *value <= most) return value->get<double>();
  complain(key, fmt::format("a number from {} to {}", least, most));
  return std::nullopt;
}

std::optional<TimeMs> Arguments::time(const std::string& key) {
  const auto written = text(key);
  if (!written) return std::nullopt;
  const auto time = parse_time(*written);
  if (!time) complain(key, "a time such as 2026-05-01T12:00:00Z");
  return time;
}

std::optional<std::string> Arguments::text(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  auto text = as_text(*value);
  if (!text) complain(key, fmt::format("a string of 1 to {} bytes", text_bytes_max));
  return text;
}

std::string Arguments::required_text(const std::string& key) {
  const auto found = text(key);
  if (!found) complain(key, "given");
  return found.value_or("");
}

std::vector<std::string> Arguments::texts(const std::string& key) {
  std::vector<std::string> texts;
  const Json* values = find(key);
  if (values == nullptr) return texts;
  for (const Json& value : *values) {
    if (auto text = as_text(value)) texts.push_back(std::move(*text));
  }
  if (!values->is_array() || texts.size() != values->size()) complain(key, "an array of ids");
  return texts;
}

std::map<std::string, std::string> Arguments::settings(const std::string& key) {
  std::map<std::string, std::string> settings;
  const Json* values = find(key);
  if (values != nullptr && !values->is_object()) complain(key, "an object");
  if (values == nullptr || !values->is_object()) return settings;
  for (const auto& [name, value] : values->items()) {
    settings[name] = value.is_string() ? value.get<std::string>() : json_text(value);
  }
  return settings;
}

Result<std::monostate, Refusal> Arguments::check() const {
  for (const auto& [key, value] : object_.items()) {
    if (known_.contains(key)) continue;
    return invalid_request(fmt::format("`{}` is no argument of this action, which takes {}", key,
                                       fmt::join(known_, ", ")));
  }
  if (!complaint_.empty()) return invalid_request(complaint_);
  return std::monostate();
}

}  // namespace teamskill
