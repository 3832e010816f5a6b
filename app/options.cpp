#include "app/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace teamskill {
namespace {

template <typename Number>
bool parse_number(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

Status parse(const std::string& text, std::string& value) {
  value = text;
  return {};
}

Status parse(const std::string& text, bool& value) {
  value = text == "true";
  if (value || text == "false") return {};
  return Error{fmt::format("takes true or false, not `{}`", text)};
}

Status parse(const std::string& text, std::uint64_t& value) {
  if (parse_number(text, value)) return {};
  return Error{fmt::format("takes a whole number, 0 or more, not `{}`", text)};
}

Status parse(const std::string& text, double& value) {
  if (parse_number(text, value) && std::isfinite(value)) return {};
  return Error{fmt::format("takes a number, not `{}`", text)};
}

template <typename Value>
Status parse(const std::string& text, std::optional<Value>& value) {
  return parse(text, value.emplace());
}

Status parse(const std::string& text, std::vector<std::string>& values) {
  values.push_back(text);
  return {};
}

}  // namespace

std::string Option::config_key() const {
  std::string name = long_name();
  if (!name.starts_with("--")) return {};
  std::ranges::replace(name, '-', '_');
  return name.substr(2);
}

std::string Option::value_name() const {
  if (!choices.empty()) return fmt::format("{}", fmt::join(choices, "|"));
  if (is_positional()) return "";
  return is_repeatable() || std::holds_alternative<std::string*>(target) ? "TEXT" : "N";
}

std::string Option::default_text() const {
  if (const auto* text = std::get_if<std::string*>(&target)) return **text;
  if (const auto* count = std::get_if<std::uint64_t*>(&target)) return fmt::to_string(**count);
  if (const auto* number = std::get_if<double*>(&target)) return fmt::to_string(**number);
  return {};
}

Status Option::set(const std::vector<std::string>& values) const {
  if (is_repeatable()) {
    std::get<std::vector<std::string>*>(target)->clear();
  } else if (values.size() > 1) {
    return Error{"takes one value"};
  }
  for (const std::string& text : values) {
    if (!choices.empty() && std::ranges::find(choices, text) == choices.end()) {
      return Error{fmt::format("takes one of {}, not `{}`", fmt::join(choices, ", "), text)};
    }
    TEAMSKILL_TRY(std::visit([&](auto* value) { return parse(text, *value); }, target));
  }
  return {};
}

}  // namespace teamskill
