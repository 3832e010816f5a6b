#include "stream/formats/csv_habits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace teamskill {
namespace {

constexpr std::size_t title_lines_max = 30;
constexpr double day_number_of_1970 = 25'569;
constexpr double day_number_max = 100'000;

std::optional<TimeMs> parse_day_number(std::string_view cell, NumberStyle style) {
  const std::optional<double> days = parse_number(cell, style);
  if (!days || std::abs(*days) >= day_number_max) return std::nullopt;
  // Its fraction is seldom saved to better than a second.
  return std::llround((*days - day_number_of_1970) * (ms_per_day / 1000.0)) * 1000;
}

}  // namespace

Status take_csv_header(std::string_view& text, const HeaderCheck& accept) {
  const char newline = text.contains('\n') ? '\n' : '\r';
  Error likeliest{"there is no CSV header"};
  std::ptrdiff_t most_separators = -1;
  for (std::size_t line = 0; line < title_lines_max && !text.empty(); ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view rest = text;
      const std::string_view header = take_csv_row(rest, {separator, newline});
      const Status accepted = accept(header, {separator, newline});
      if (accepted) {
        text = rest;
        return {};
      }
      if (std::ranges::count(header, separator) > most_separators) {
        most_separators = std::ranges::count(header, separator);
        likeliest.message = fmt::format("cannot read CSV with the header {}: {}",
                                        in_quotes(trimmed(header)), accepted.error().message);
      }
    }
    text.remove_prefix(std::min(text.find(newline), text.size() - 1) + 1);
  }
  return likeliest;
}

bool is_csv_filler(std::string_view row, std::string_view header, CsvDialect dialect) {
  if (row.starts_with(byte_order_mark)) row.remove_prefix(byte_order_mark.size());
  const auto is_empty = [&](char c) { return is_space(c) || c == '"' || c == dialect.separator; };
  return std::ranges::all_of(row, is_empty) || trimmed(row) == header ||
         (row.starts_with('#') && !row.contains(dialect.separator));
}

bool says_missing(std::string_view cell) {
  if (cell.size() > 4 || is_digit(cell[0])) return false;
  return std::ranges::any_of(std::initializer_list<std::string_view>{"na", "n/a", "#n/a", "null",
                                                                     "none", "nan", "\\n", "-"},
                             [&](std::string_view word) { return same_ignoring_case(cell, word); });
}

bool is_day_number(std::string_view cell, NumberStyle style) {
  const double days = parse_number(cell, style).value_or(0);
  return days >= day_number_max / 10 && days < day_number_max;
}

CellTime parse_time_cell(std::string_view cell, bool counts_days, NumberStyle style,
                         DateOrder order) {
  std::optional<TimeMs> time;
  if (counts_days) time = parse_day_number(cell, style);
  if (!time) time = parse_time(cell, order);
  if (time || order != DateOrder::unknown || !needs_date_order(cell)) return {time};
  time = parse_time(cell, DateOrder::day_first);
  return time == parse_time(cell, DateOrder::month_first) ? CellTime{time} : CellTime{{}, true};
}

DateOrder date_order_of(std::string_view cell) {
  if (!needs_date_order(cell)) return DateOrder::unknown;
  const bool day_first = parse_time(cell, DateOrder::day_first).has_value();
  if (day_first == parse_time(cell, DateOrder::month_first).has_value()) return DateOrder::unknown;
  return day_first ? DateOrder::day_first : DateOrder::month_first;
}

}  // namespace teamskill
