// What spreadsheets and people do to a table when they save it, whatever the table holds.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "ratings/result.h"
#include "stream/formats/csv_row.h"
#include "stream/formats/time_text.h"
#include "stream/formats/words.h"

namespace teamskill {

// Offers each of the first lines, under each separator, until `accept` takes one as the header,
// and then takes that and any titles above it off `text`. Else it gives the likeliest refusal.
using HeaderCheck = std::function<Status(std::string_view row, CsvDialect)>;
Status take_csv_header(std::string_view& text, const HeaderCheck& accept);

// Whether a row is blank, a comment, or the trimmed header again, as in files that were joined.
[[nodiscard]] bool is_csv_filler(std::string_view row, std::string_view header, CsvDialect dialect);

// Whether a cell that is not empty is how R, pandas, databases or people say that it is.
[[nodiscard]] bool says_missing(std::string_view cell);

// Spreadsheets separate with semicolons where the comma is the decimal mark.
[[nodiscard]] inline NumberStyle usual_number_style(CsvDialect dialect) {
  return {.decimal_mark = dialect.separator == ';' ? ',' : '.'};
}

// A spreadsheet holds a date as the days since the end of 1899, and sometimes saves it so. As epoch
// seconds, its five digits would be the first day or two of 1970.
[[nodiscard]] bool is_day_number(std::string_view cell, NumberStyle style);

struct CellTime {
  std::optional<TimeMs> time;
  bool wants_order = false;  // With no order given, day-first and month-first disagree.
};
[[nodiscard]] CellTime parse_time_cell(std::string_view cell, bool counts_days, NumberStyle style,
                                       DateOrder order);

// The order of day and month, if the date can be read in only one of them.
[[nodiscard]] DateOrder date_order_of(std::string_view cell);

}  // namespace teamskill
