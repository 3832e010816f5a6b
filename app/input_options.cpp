#include "app/input_options.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "stream/formats/words.h"

namespace teamskill {

void InputOptions::declare(Options& options) {
  options.add({.names = "FILE",
               .target = &paths,
               .help = "JSON Lines, JSON or CSV; plain, gzip or zstd; - is standard input",
               .required = true});
  options.add({.names = "--order",
               .target = &order,
               .help = "Take matches by their time, or as the files give them",
               .choices = {"time", "given"}});
  options.add({.names = "--skip-invalid",
               .target = &skip_invalid,
               .help = "Leave out bad rows instead of stopping at the first"});
  options.add({.names = "--column",
               .target = &columns,
               .help = "Where a field is in CSV, as FIELD=NAME or team.players=NAME,NAME"});
  options.add({.names = "--date-order",
               .target = &date_order,
               .help = "How to read 01/02/2024, when no other date in the file shows it",
               .choices = {"day-first", "month-first"}});
  options.add({.names = "--decimal-mark",
               .target = &decimal_mark,
               .help = "How to read 1,234 or 1.234 in CSV",
               .choices = {".", ","}});
  options.tables["input"] = &table;
}

Result<HistoryConfig> InputOptions::config() const {
  ConfigTable settings = table;
  if (!date_order.empty()) settings["date_order"] = {date_order};
  if (!decimal_mark.empty()) settings["decimal_mark"] = {decimal_mark};
  for (const std::string& column : columns) {
    const std::size_t equals = column.find('=');
    if (equals == std::string::npos) {
      return Error{fmt::format("--column takes FIELD=NAME, not {}", in_quotes(column))};
    }
    std::vector<std::string>& names = settings["columns." + column.substr(0, equals)];
    names.clear();
    for_each_part(std::string_view(column).substr(equals + 1), ',',
                  [&](std::string_view name) { names.emplace_back(name); });
  }
  const Result<InputConfig> input = InputConfig::from_table(settings);
  TEAMSKILL_TRY(input);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return HistoryConfig{.paths = paths,
                       .input = *input,
                       .time_order = order == "time",
                       .skip_invalid = skip_invalid,
                       .now = std::chrono::duration_cast<std::chrono::milliseconds>(now).count()};
}

void print_input_notes(const HistorySummary& summary) {
  for (const std::string& example : summary.skipped_examples) {
    fmt::print(stderr, "skipped {}\n", example);
  }
  if (summary.skipped > summary.skipped_examples.size()) {
    fmt::print(stderr, "skipped {} more; `teamskill rate --dry-run` lists them all\n",
               summary.skipped - summary.skipped_examples.size());
  }
  if (summary.reordered)
    fmt::print(stderr, "the matches were not oldest first, and were put in time order\n");
  if (summary.out_of_order > 0) {
    fmt::print(stderr, "{} of the matches came after a later one, and were taken as given\n",
               summary.out_of_order);
  }
}

}  // namespace teamskill
