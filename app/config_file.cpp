#include "app/config_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "stream/files/byte_stream.h"

namespace teamskill {
namespace {

constexpr std::size_t config_bytes_max = std::size_t{1} << 20;

Status add_value(const toml::node& node, const std::string& key, ConfigTable& table) {
  std::vector<std::string>& values = table[key];
  if (const auto* text = node.as_string()) {
    values.push_back(text->get());
  } else if (const auto* integer = node.as_integer()) {
    values.push_back(fmt::to_string(integer->get()));
  } else if (const auto* number = node.as_floating_point()) {
    values.push_back(fmt::to_string(number->get()));
  } else if (const auto* flag = node.as_boolean()) {
    values.push_back(fmt::to_string(flag->get()));
  } else {
    return Error{fmt::format("{}: `{}` takes text in quotes, a number, true or false",
                             node.source().begin.line, key)};
  }
  return {};
}

Status flatten(const toml::node& node, const std::string& key, ConfigTable& table) {
  if (const auto* nested = node.as_table()) {
    for (const auto& [name, child] : *nested) {
      TEAMSKILL_TRY(
          flatten(child, fmt::format("{}{}{}", key, key.empty() ? "" : ".", name.str()), table));
    }
    return {};
  }
  const auto* array = node.as_array();
  if (array == nullptr) return add_value(node, key, table);
  table.try_emplace(key);
  for (const toml::node& element : *array) TEAMSKILL_TRY(add_value(element, key, table));
  return {};
}

}  // namespace

Result<ConfigFile> read_config_file(const std::string& path) {
  const auto text = read_text_file(path, config_bytes_max);
  TEAMSKILL_TRY(text);
  toml::table root;
  try {
    root = toml::parse(*text);
  } catch (const toml::parse_error& error) {
    return Error{fmt::format("{}:{}: {}", path, error.source().begin.line, error.description())};
  }
  ConfigFile file;
  for (const auto& [name, node] : root) {
    std::string key(name.str());
    std::ranges::replace(key, '-', '_');
    const Status added =
        node.is_table() ? flatten(node, "", file.tables[key]) : flatten(node, key, file.options);
    if (!added) return Error{fmt::format("{}:{}", path, added.error().message)};
  }
  return file;
}

}  // namespace teamskill
