// Rows and cells of CSV: RFC 4180, with any separator and with spaces allowed around a cell.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace teamskill {

struct CsvDialect {
  char separator = ',';
  char newline = '\n';  // A carriage return before it is one more space.
};

// Takes the first row off `text`, with its newline. A quote that is never closed costs one row,
// which will not split, and not the rest of the file.
std::string_view take_csv_row(std::string_view& text, CsvDialect dialect) noexcept;

// The size of the whole rows at the start of `text`, more of which is yet to come.
[[nodiscard]] std::size_t whole_csv_rows(std::string_view text, CsvDialect dialect) noexcept;

// Replaces `cells`, with views into the row or, for a cell that has doubled quotes, into `memory`.
// False if a quote is not closed at the end of its cell. It stops after `cells_max` cells.
[[nodiscard]] bool split_csv_row(std::string_view row, char separator,
                                 std::vector<std::string_view>& cells,
                                 std::pmr::memory_resource& memory,
                                 std::size_t cells_max = SIZE_MAX);

}  // namespace teamskill
