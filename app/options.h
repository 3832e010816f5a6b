// How a command declares its options. CLI11 and toml++ are slow to compile, so they stay behind it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ratings/result.h"

namespace teamskill {

// A TOML table, flattened: `a.b = 1` is {"a.b", {"1"}}, and an array keeps its several values.
using ConfigTable = std::map<std::string, std::vector<std::string>>;

struct Option {
  // "-m,--model"; a name with no dash, such as "FILE", is positional. Every option with a long
  // name can also be set in the configuration file, where the command line overrides it.
  std::string names;
  // Holds the default. A bool is a flag, and a vector is repeatable.
  std::variant<bool*, std::string*, std::uint64_t*, double*, std::optional<std::uint64_t>*,
               std::optional<double>*, std::vector<std::string>*>
      target;
  std::string help;
  std::vector<std::string> choices{};
  bool required = false;

  bool is_flag() const { return std::holds_alternative<bool*>(target); }
  bool is_repeatable() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  bool is_positional() const { return !names.starts_with('-'); }
  std::string long_name() const { return names.substr(names.rfind(',') + 1); }
  // The long name with underscores; empty if there is none.
  std::string config_key() const;
  // For the help text.
  std::string value_name() const;
  std::string default_text() const;
  // The error is a sentence that lacks its subject: "takes a number, not `x`".
  Status set(const std::vector<std::string>& values) const;
};

struct Options {
  std::vector<Option> options;
  // The tables of the configuration file that the command reads, such as "input".
  std::map<std::string, ConfigTable*> tables;

  void add(Option option) { options.push_back(std::move(option)); }
};

}  // namespace teamskill
