#include "stream/formats/csv_decoder.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "stream/formats/csv_header.h"
#include "stream/formats/match_builder.h"
#include "stream/formats/reasons.h"
#include "stream/formats/utf8.h"

namespace teamskill {
namespace {

constexpr std::size_t title_lines_max = 30;

bool is_name(Field field) {
  return field == Field::id || field == Field::mode || field == Field::tag ||
         field == Field::winner || field == Field::team || field == Field::player ||
         field == Field::players;
}

// How R, pandas, databases and people leave a cell empty.
bool is_missing(std::string_view cell) {
  if (cell.size() > 4 || is_digit(cell[0])) return false;
  return std::ranges::any_of(std::initializer_list<std::string_view>{"na", "n/a", "#n/a", "null",
                                                                     "none", "nan", "\\n", "-"},
                             [&](std::string_view word) { return same_ignoring_case(cell, word); });
}

// A spreadsheet holds a date as the days since the end of 1899, and sometimes saves it so.
constexpr double day_number_of_1970 = 25'569;
constexpr double day_number_max = 100'000;

std::optional<TimeMs> parse_day_number(std::string_view text, NumberStyle style) {
  const std::optional<double> days = parse_number(text, style);
  if (!days || std::abs(*days) >= day_number_max) return std::nullopt;
  // Its fraction is seldom saved to better than a second.
  return std::llround((*days - day_number_of_1970) * (ms_per_day / 1000.0)) * 1000;
}

NumberStyle number_style(const InputConfig& config, CsvDialect dialect) {
  if (config.decimal_mark != 0) return {.decimal_mark = config.decimal_mark, .sure = true};
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  return {.decimal_mark = dialect.separator == ';' ? ',' : '.'};
}

std::vector<std::string_view>& cells_of_this_thread() {
  thread_local std::vector<std::string_view> cells;
  return cells;
}

}  // namespace

// Reads the rows of one batch.
class CsvDecoder::RowReader {
 public:
  RowReader(const CsvDecoder& csv, MatchBuilder& builder, DateOrder order)
      : csv_(csv),
        builder_(builder),
        draft_(builder.draft()),
        cells_(cells_of_this_thread()),
        spelling_{csv.config_, number_style(csv.config_, csv.dialect_), order} {}

  void decode(std::size_t event) {
    std::string_view text = builder_.batch().events[event].bytes;
    csv_.layout_.begin(builder_.begin());
    if (text.size() > event_bytes_max) {
      return builder_.reject(event, reason::oversized, "the row is over the limit of 1 MiB");
    }
    if (!is_utf8(text)) {
      return builder_.reject(event, reason::malformed,
                             "the text is not UTF-8; save the file as CSV UTF-8");
    }
    Status status;
    if (csv_.one_row_a_player()) {
      while (status && !text.empty()) {
        const std::string_view row = take_csv_row(text, csv_.dialect_);
        if (csv_.is_filler(row)) continue;
        draft_.add_player(0);
        status = read_row(row);
      }
      if (status && draft_.players.size() == 1) {
        status = Error{
            "this is its match's only row here; sort the file so that a match's rows are together"};
      }
    } else {
      status = read_row(text);
      drop_unused_teams();
    }
    if (!status) return builder_.reject(event, reason_, status.error().message);
    builder_.finish(event);
  }

  bool wanted_date_order = false;

 private:
  std::string_view cell(std::size_t index) const {
    return index < cells_.size() ? cells_[index] : std::string_view();
  }

  Status read_row(std::string_view row) {
    reason_ = reason::malformed;
    if (!split_csv_row(row, csv_.dialect_.separator, cells_, builder_.batch().text)) {
      return Error{"a quote is not closed at the end of its cell"};
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > csv_.names_.size()) {
      return Error{fmt::format("the row has {} cells and the header has {}; is a quote missing?",
                               cells_.size(), csv_.names_.size())};
    }
    reason_ = reason::invalid;
    for (const auto& [index, binding] : csv_.columns_) {
      const std::string_view text = cell(index);
      if (text.empty() || (!is_name(binding.field) && is_missing(text))) continue;
      if (binding.field == Field::players) {
        for_each_part(text, '|', [&, team = binding.team](std::string_view id) {
          draft_.add_player(team, trimmed(id));
        });
      } else if (binding.field == Field::time) {
        if (draft_.time == no_time) TEAMSKILL_TRY(read_time(text));
      } else {
        const std::size_t team = std::min(binding.team, draft_.teams.size() - 1);
        const char* const expected =
            draft_.set({binding.field, team, binding.name}, text, spelling_);
        if (expected != nullptr) return misfit(index, expected);
      }
    }
    return {};
  }

  Error misfit(std::size_t index, std::string_view expected) const {
    const std::string_view text = cell(index);
    const bool in_doubt = !spelling_.numbers.sure && !parse_number(text, spelling_.numbers) &&
                          parse_number(text, {spelling_.numbers.decimal_mark, true});
    if (in_doubt) {
      return {fmt::format("column {}: {} could be a decimal or thousands; set --decimal-mark",
                          in_quotes(csv_.names_[index]), in_quotes(text))};
    }
    return {fmt::format("column {} must be {}, not {}", in_quotes(csv_.names_[index]), expected,
                        in_quotes(text))};
  }

  Status read_time(std::string_view text) {
    if (const std::string_view clock = cell(csv_.clock_column_); !clock.empty()) {
      joined_time_.assign(text).append(" ").append(clock);
      text = parse_time(clock) ? clock : joined_time_;
    }
    std::optional<TimeMs> time =
        csv_.counts_days_ ? parse_day_number(text, spelling_.numbers) : std::nullopt;
    if (!time) time = parse_time(text, spelling_.date_order);
    if (!time && spelling_.date_order == DateOrder::unknown && needs_date_order(text)) {
      time = parse_time(text, DateOrder::day_first);
      if (time != parse_time(text, DateOrder::month_first)) {
        wanted_date_order = true;
        return Error{fmt::format(
            "the date {} could be day-first or month-first, and no other date settles it; "
            "give --date-order day-first or --date-order month-first",
            in_quotes(text))};
      }
    }
    if (time) {
      draft_.time = *time;
      return {};
    }
    std::string_view expected = "a date or a time, such as 2026-05-01 12:00";
    if (needs_date_order(text) && spelling_.date_order != DateOrder::unknown) {
      expected = spelling_.date_order == DateOrder::day_first
                     ? "a day-first date, like the others"
                     : "a month-first date, like the others";
    }
    return Error{fmt::format("column {} must be {}, not {}",
                             in_quotes(csv_.names_[csv_.time_column_]), expected, in_quotes(text))};
  }

  // A race may have fewer runners than the file has columns.
  void drop_unused_teams() {
    std::size_t used = 2;
    for (const PlayerDraft& player : draft_.players)
      used = std::max<std::size_t>(used, player.team + 1);
    draft_.teams.resize(used);
  }

  const CsvDecoder& csv_;
  MatchBuilder& builder_;
  MatchDraft& draft_;
  std::vector<std::string_view>& cells_;
  Spelling spelling_;
  std::string_view reason_;
  std::string joined_time_;
};

Result<CsvDecoder> CsvDecoder::create(std::string_view& text, const InputConfig& config) {
  const char newline = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::optional<Error> likeliest;
  std::ptrdiff_t most_separators = -1;
  for (std::size_t line = 0; line < title_lines_max && !text.empty(); ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view rest = text;
      const std::string_view header = take_csv_row(rest, {separator, newline});
      Result<CsvDecoder> decoder = from_header(header, {separator, newline}, config);
      if (decoder) {
        text = rest;
        decoder->counts_days_ = decoder->starts_with_day_number(rest);
        return decoder;
      }
      if (std::ranges::count(header, separator) > most_separators) {
        most_separators = std::ranges::count(header, separator);
        likeliest = Error{fmt::format("cannot read CSV with the header {}: {}",
                                      in_quotes(trimmed(header)), decoder.error().message)};
      }
    }
    text.remove_prefix(std::min(text.find(newline), text.size() - 1) + 1);
  }
  return likeliest.value_or(Error{"there is no CSV header"});
}

Result<CsvDecoder> CsvDecoder::from_header(std::string_view header, CsvDialect dialect,
                                           const InputConfig& config) {
  std::pmr::monotonic_buffer_resource memory;
  std::vector<std::string_view> cells;
  if (!is_utf8(header)) return Error{"it is not UTF-8; save the file as CSV UTF-8"};
  if (!split_csv_row(header, dialect.separator, cells, memory))
    return Error{"a quote is not closed"};
  if (cells.size() > columns_max) return Error{fmt::format("it has over {} columns", columns_max)};

  std::vector<std::string> keys(cells.size());
  std::ranges::transform(cells, keys.begin(), column_key);
  const FieldPlaces places = guess_columns(keys, config.columns);
  Result<Layout> layout = Layout::create(places, true);
  if (!layout && config.columns.empty()) {
    return Error{
        "it names no players and result that are known, such as winner,loser; name the columns, "
        "as in --column team.players=a,b --column team.score=a_goals,b_goals"};
  }
  TEAMSKILL_TRY(layout);

  CsvDecoder decoder;
  decoder.config_ = config;
  decoder.dialect_ = dialect;
  decoder.layout_ = std::move(*layout);
  decoder.header_ = trimmed(header);
  decoder.names_.assign(cells.begin(), cells.end());
  TEAMSKILL_TRY(decoder.bind_columns(keys));
  for (const auto& [field, columns] : places) {
    decoder.description_ += fmt::format("{}{}={}", decoder.description_.empty() ? "" : "; ", field,
                                        fmt::join(columns, ","));
  }
  return decoder;
}

Status CsvDecoder::bind_columns(const std::vector<std::string>& keys) {
  const auto find = [&](std::string_view name) -> Result<std::size_t> {
    const std::string key = column_key(name);
    const auto count = std::ranges::count(keys, key);
    if (count == 1) return static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    return Error{
        fmt::format("it has {} column {}", count == 0 ? "no" : "more than one", in_quotes(name))};
  };
  for (const Binding& binding : layout_.bindings) {
    const std::size_t bar =
        binding.field == Field::time ? binding.place.find('|') : std::string::npos;
    const Result<std::size_t> index = find(binding.place.substr(0, bar));
    TEAMSKILL_TRY(index);
    columns_.push_back({*index, binding});
    if (binding.field == Field::id) match_column_ = *index;
    if (binding.field == Field::time) time_column_ = *index;
    if (bar != std::string::npos) {
      const Result<std::size_t> clock = find(binding.place.substr(bar + 1));
      TEAMSKILL_TRY(clock);
      clock_column_ = *clock;
    }
  }
  for (const std::string& tag : config_.tags) {
    const Result<std::size_t> index = find(tag);
    if (index && !config_.columns.contains("tags." + tag)) {
      columns_.push_back({*index, {.place = tag, .field = Field::tag, .name = tag}});
    }
  }
  if (one_row_a_player() && match_column_ == no_column) {
    return Error{"with one row a player, a column must identify the match: give --column id=NAME"};
  }
  return {};
}

// As epoch seconds, five digits would be the first day or two of 1970.
bool CsvDecoder::starts_with_day_number(std::string_view rows) const {
  std::string_view row = take_csv_row(rows, dialect_);
  while (!rows.empty() && is_filler(row)) row = take_csv_row(rows, dialect_);
  std::pmr::monotonic_buffer_resource memory;
  const double days =
      parse_number(cell(row, time_column_, memory), number_style(config_, dialect_)).value_or(0);
  return days >= day_number_max / 10 && days < day_number_max;
}

bool CsvDecoder::is_filler(std::string_view row) const {
  if (row.starts_with(byte_order_mark)) row.remove_prefix(byte_order_mark.size());
  const auto is_empty = [&](char c) { return is_space(c) || c == '"' || c == dialect_.separator; };
  return std::ranges::all_of(row, is_empty) || trimmed(row) == header_ ||
         (row.starts_with('#') && row.find(dialect_.separator) == std::string_view::npos);
}

std::string_view CsvDecoder::cell(std::string_view row, std::size_t column,
                                  std::pmr::memory_resource& memory) const {
  std::vector<std::string_view>& cells = cells_of_this_thread();
  // A row that will not split is rejected later, with the match that its first cells put it in.
  std::ignore = split_csv_row(row, dialect_.separator, cells, memory, column + 1);
  return column < cells.size() ? cells[column] : std::string_view();
}

std::string_view CsvDecoder::match_of(std::string_view row,
                                      std::pmr::memory_resource& memory) const {
  return cell(row, match_column_, memory);
}

bool CsvDecoder::decode(MatchBuilder& builder, std::size_t first, std::size_t last,
                        DateOrder order) const {
  RowReader reader(*this, builder, order);
  for (std::size_t event = first; event < last; ++event) reader.decode(event);
  return !reader.wanted_date_order;
}

DateOrder CsvDecoder::date_order_shown(std::string_view event) const {
  std::pmr::monotonic_buffer_resource memory;
  const std::string_view date = cell(take_csv_row(event, dialect_), time_column_, memory);
  if (!needs_date_order(date)) return DateOrder::unknown;
  const bool day_first = parse_time(date, DateOrder::day_first).has_value();
  if (day_first == parse_time(date, DateOrder::month_first).has_value()) return DateOrder::unknown;
  return day_first ? DateOrder::day_first : DateOrder::month_first;
}

}  // namespace teamskill
