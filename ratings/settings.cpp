#include "ratings/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>

namespace teamskill {
namespace {

Status set_number(const Setting& setting, const std::string& text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, value);
  const bool in_range = value >= setting.valid.min && value <= setting.valid.max;  // NaN is not.
  if (failure != std::errc() || stop != end || !in_range) {
    return Error{fmt::format("{} must be a number from {} to {}, not \"{}\"", setting.key,
                             setting.valid.min, setting.valid.max, text)};
  }
  *setting.number = value;
  return {};
}

Status set_flag(const Setting& setting, std::string_view text) {
  if (text != setting.words[0] && text != setting.words[1]) {
    return Error{fmt::format("{} must be {} or {}, not \"{}\"", setting.key, setting.words[0],
                             setting.words[1], text)};
  }
  *setting.flag = text == setting.words[1];
  return {};
}

Error unknown_key(const ModelSpec& spec, std::span<const Setting> table, std::string_view key) {
  std::string keys;
  for (const Setting& setting : table) keys.append(keys.empty() ? "" : ", ").append(setting.key);
  return {fmt::format("{} has no parameter \"{}\"; it has {}", spec.name, key, keys)};
}

}  // namespace

std::vector<Setting> join_settings(std::vector<Setting> first, std::span<const Setting> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Status apply_settings(const ModelSpec& spec, std::span<const Setting> table) {
  for (const auto& [key, text] : spec.settings) {
    const auto setting = std::ranges::find(table, key, &Setting::key);
    if (setting == table.end()) return unknown_key(spec, table, key);
    TEAMSKILL_TRY(setting->flag != nullptr ? set_flag(*setting, text) : set_number(*setting, text));
  }
  return {};
}

std::vector<Parameter> describe_settings(std::span<const Setting> table) {
  std::vector<Parameter> parameters;
  for (const Setting& setting : table) {
    parameters.push_back({
        .key = std::string(setting.key),
        .value = setting.flag != nullptr ? std::string(setting.words[*setting.flag ? 1 : 0])
                                         : fmt::format("{}", *setting.number),
        .help = std::string(setting.help),
        .search_min = std::clamp(setting.search.min, setting.valid.min, setting.valid.max),
        .search_max = std::clamp(setting.search.max, setting.valid.min, setting.valid.max),
    });
  }
  return parameters;
}

}  // namespace teamskill
