#include "stream/formats/csv_decoder.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "stream/formats/csv_habits.h"
#include "stream/formats/csv_header.h"
#include "stream/formats/match_builder.h"
#include "stream/formats/reasons.h"
#include "stream/formats/utf8.h"

namespace teamskill {
namespace {

bool is_name(Field field) {
  return field == Field::id || field == Field::mode || field == Field::tag ||
         field == Field::winner || field == Field::team || field == Field::player ||
         field == Field::players;
}

NumberStyle number_style(const InputConfig& config, CsvDialect dialect) {
  if (config.decimal_mark != 0) return {.decimal_mark = config.decimal_mark, .sure = true};
  return usual_number_style(dialect);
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
      if (status && !draft_.teams.empty() && has_one_side()) {
        status = Error{
            "the rows here hold only one side of their match; sort the file so that a match's rows "
            "are together"};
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

  // Each row has brought a team of its own, and those with one name are yet to be merged.
  bool has_one_side() const {
    const std::string_view name = draft_.teams.front().name;
    const auto is_same = [&](const TeamDraft& team) { return team.name == name; };
    return draft_.teams.size() == 1 ||
           (!name.empty() && std::ranges::all_of(draft_.teams, is_same));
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
      if (text.empty() || (!is_name(binding.field) && says_missing(text))) continue;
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
    const auto [time, wants_order] =
        parse_time_cell(text, csv_.counts_days_, spelling_.numbers, spelling_.date_order);
    if (wants_order) {
      wanted_date_order = true;
      return Error{fmt::format(
          "the date {} could be day-first or month-first, and no other date settles it; "
          "give --date-order day-first or --date-order month-first",
          in_quotes(text))};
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
  Result<CsvDecoder> decoder = Error{};
  TEAMSKILL_TRY(take_csv_header(text, [&](std::string_view header, CsvDialect dialect) {
    decoder = from_header(header, dialect, config);
    return decoder ? Status() : decoder.error();
  }));
  decoder->counts_days_ = decoder->starts_with_day_number(text);
  return decoder;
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

bool CsvDecoder::starts_with_day_number(std::string_view rows) const {
  std::string_view row = take_csv_row(rows, dialect_);
  while (!rows.empty() && is_filler(row)) row = take_csv_row(rows, dialect_);
  std::pmr::monotonic_buffer_resource memory;
  return is_day_number(cell(row, time_column_, memory), number_style(config_, dialect_));
}

bool CsvDecoder::is_filler(std::string_view row) const {
  return is_csv_filler(row, header_, dialect_);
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
  return date_order_of(cell(take_csv_row(event, dialect_), time_column_, memory));
}

}  // namespace teamskill
