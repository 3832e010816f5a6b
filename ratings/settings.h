// A model's parameters as a table, from which they are parsed, checked, listed and tuned.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "ratings/model.h"
#include "ratings/result.h"

namespace teamskill {

struct Range {
  double min = 0;
  double max = 0;
};

// One row. It points into a config struct, whose value there is the default.
struct Setting {
  // A number. `search` is where `tune` may look; leave it empty to keep it from trying.
  Setting(std::string_view name, double& field, Range allowed, Range tuned, std::string_view text)
      : key(name), help(text), number(&field), valid(allowed), search(tuned) {}

  // A choice between two words; the second stands for true.
  Setting(std::string_view name, bool& field, std::array<std::string_view, 2> choices,
          std::string_view text)
      : key(name), help(text), flag(&field), words(choices) {}

  std::string_view key;
  std::string_view help;
  double* number = nullptr;
  Range valid;
  Range search;
  bool* flag = nullptr;
  std::array<std::string_view, 2> words;
};

[[nodiscard]] std::vector<Setting> join_settings(std::vector<Setting> first,
                                                 std::span<const Setting> second);

// Writes `spec.settings` into the fields. Fails on an unknown key, listing the valid ones, and on a
// value that is malformed or out of range; some fields may then have changed.
[[nodiscard]] Status apply_settings(const ModelSpec& spec, std::span<const Setting> table);

// The fields' present values, for `Model::parameters`.
[[nodiscard]] std::vector<Parameter> describe_settings(std::span<const Setting> table);

}  // namespace teamskill
