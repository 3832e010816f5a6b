#pragma once

#include <map>
#include <string>

#include "app/options.h"
#include "ratings/result.h"

namespace teamskill {

struct ConfigFile {
  ConfigTable options;  // The keys before any table, with underscores for dashes.
  std::map<std::string, ConfigTable> tables;
};

Result<ConfigFile> read_config_file(const std::string& path);

}  // namespace teamskill
