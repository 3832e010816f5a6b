#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/options.h"
#include "ratings/result.h"
#include "stream/pool.h"

namespace teamskill {

// The options of every command that rates: -m, --set, --preset, --workers, the budgets, and the
// configuration file's [parameters] table.
struct PoolOptions {
  enum class Models : std::uint8_t { one, several };

  void declare(Options& options, Models count = Models::one);
  // With several models, a setting or preset goes to those that have it, and one that none has is
  // an error. `scored` are further models, run with their defaults.
  Result<PoolConfig> config(const std::vector<std::string>& scored = {}) const;

  Models model_count = Models::one;
  // The [parameters] table, and --set over it.
  Result<std::map<std::string, std::string>> given_settings() const;

  std::vector<std::string> models;
  std::vector<std::string> settings;
  ConfigTable parameters;
  std::string preset;
  std::uint64_t workers = 0;
  PoolConfig limits;
};

}  // namespace teamskill
