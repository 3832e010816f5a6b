// CSV rows to matches.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/csv_row.h"
#include "stream/formats/input_config.h"
#include "stream/formats/layout.h"

namespace teamskill {

class MatchBuilder;

// An event here is one row, or all the rows of a match where there is one row a player. Any number
// of threads may use a decoder at once.
class CsvDecoder {
 public:
  static constexpr std::size_t columns_max = 4096;

  // Finds the header in the first lines of `text`, and takes it and any titles above it off.
  static Result<CsvDecoder> create(std::string_view& text, const InputConfig& config);

  CsvDialect dialect() const { return dialect_; }
  bool one_row_a_player() const { return layout_.roster == Layout::Roster::flat; }
  // Such as "time=date; placings=winner,loser".
  const std::string& description() const { return description_; }

  bool is_filler(std::string_view row) const;
  // What the rows of one match have in common, where there is one row a player.
  std::string_view match_of(std::string_view row, std::pmr::memory_resource& memory) const;

  // Decodes the builder's events from `first` to before `last`. False if some were rejected only
  // for want of a date order.
  bool decode(MatchBuilder& builder, std::size_t first, std::size_t last, DateOrder order) const;
  DateOrder date_order_shown(std::string_view event) const;

 private:
  struct Column {
    std::size_t index = 0;
    Binding binding;
  };
  class RowReader;

  static Result<CsvDecoder> from_header(std::string_view header, CsvDialect dialect,
                                        const InputConfig& config);
  Status bind_columns(const std::vector<std::string>& keys);
  bool starts_with_day_number(std::string_view rows) const;
  std::string_view cell(std::string_view row, std::size_t column,
                        std::pmr::memory_resource& memory) const;

  static constexpr std::size_t no_column = SIZE_MAX;

  InputConfig config_;
  CsvDialect dialect_;
  Layout layout_;
  std::string header_;
  std::vector<std::string> names_;
  std::string description_;
  std::vector<Column> columns_;
  std::size_t time_column_ = no_column;
  std::size_t clock_column_ = no_column;  // Where the time of day has a column of its own.
  std::size_t match_column_ = no_column;
  bool counts_days_ = false;  // Times are a spreadsheet's day numbers.
};

}  // namespace teamskill
