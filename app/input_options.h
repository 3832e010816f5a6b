#pragma once

#include <string>
#include <vector>

#include "app/options.h"
#include "ratings/result.h"
#include "stream/files/history.h"

namespace teamskill {

// The options of every command that reads a history: FILE..., --order, --skip-invalid, --column,
// --date-order, --decimal-mark and the configuration file's [input] table.
struct InputOptions {
  void declare(Options& options);
  // An error is wrong usage. This reads the wall clock, and no file.
  Result<HistoryConfig> config() const;

  std::vector<std::string> paths;
  std::string order = "time";
  bool skip_invalid = false;
  std::vector<std::string> columns;
  std::string date_order;
  std::string decimal_mark;
  ConfigTable table;
};

// Tells stderr of rows that were skipped and of anything notable about the order.
void print_input_notes(const HistorySummary& summary);

}  // namespace teamskill
