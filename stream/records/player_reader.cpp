#include "stream/records/player_reader.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <memory_resource>
#include <utility>
#include <variant>

#include "ratings/rated.h"
#include "stream/files/file_format.h"
#include "stream/formats/csv_habits.h"
#include "stream/formats/csv_header.h"
#include "stream/formats/time_text.h"
#include "stream/formats/utf8.h"
#include "stream/formats/words.h"
#include "stream/records/values.h"

namespace teamskill {
namespace {

// Far beyond any rating scale, and far short of where a model's squares would overflow.
constexpr double rating_max = 1e9;

enum Field : std::uint8_t { player, mu, sigma, points, matches, last_played };
constexpr std::array<std::string_view, 6> field_names{"player", "mu",      "sigma",
                                                      "points", "matches", "last_played"};

// Absent, text or a number.
using Value = std::variant<std::monostate, std::string_view, double>;
using Record = std::array<Value, field_names.size()>;

// How a file writes the values that it gives as text.
struct TextStyle {
  NumberStyle numbers;
  DateOrder date_order = DateOrder::unknown;
  bool counts_days = false;
};

Result<std::optional<double>> number_in(const Record& record, NumberStyle style, Field field,
                                        double least, double most) {
  double number = std::numeric_limits<double>::quiet_NaN();
  if (const auto* given = std::get_if<double>(&record[field])) {
    number = *given;
  } else if (const auto* text = std::get_if<std::string_view>(&record[field])) {
    number = parse_number(*text, style).value_or(number);
    if (std::isnan(number) && parse_number(*text, {style.decimal_mark, true})) {
      return Error{fmt::format(
          "{} {} could be a decimal or thousands: use no thousands mark, and '{}' for decimals",
          field_names[field], in_quotes(*text), style.decimal_mark)};
    }
  } else {
    return std::optional<double>();
  }
  if (number >= least && number <= most) return std::optional(number);
  return Error{fmt::format("{} must be a number from {} to {}", field_names[field], least, most)};
}

Result<TimeMs> time_in(const Record& record, const TextStyle& style) {
  std::optional<TimeMs> time = no_time;
  if (const auto* epoch = std::get_if<double>(&record[last_played])) time = time_from_epoch(*epoch);
  if (const auto* text = std::get_if<std::string_view>(&record[last_played])) {
    const DateOrder order =
        style.date_order == DateOrder::unknown ? date_order_of(*text) : style.date_order;
    const CellTime cell = parse_time_cell(*text, style.counts_days, style.numbers, order);
    if (cell.wants_order) {
      return Error{fmt::format(
          "last_played {} could be day-first or month-first: write the dates as 2026-05-01",
          in_quotes(*text))};
    }
    time = cell.time;
  }
  if (!time) return Error{"last_played must be a time such as 2026-05-01T12:00:00Z"};
  return *time;
}

Result<GivenRating> rating_of(const Record& record, const TextStyle& style) {
  const auto* name = std::get_if<std::string_view>(&record[player]);
  if (name == nullptr || name->empty() || name->size() > id_bytes_max || !is_utf8(*name)) {
    return Error{fmt::format("player must be an id of 1 to {} bytes of UTF-8", id_bytes_max)};
  }
  const auto mean = number_in(record, style.numbers, mu, -rating_max, rating_max);
  const auto deviation = number_in(record, style.numbers, sigma, 0, rating_max);
  const auto ladder_points =
      number_in(record, style.numbers, points, -4 * rating_max, 4 * rating_max);
  const auto played =
      number_in(record, style.numbers, matches, 0, std::numeric_limits<std::int32_t>::max());
  const Result<TimeMs> time = time_in(record, style);
  for (const auto* number : {&mean, &deviation, &ladder_points, &played}) TEAMSKILL_TRY(*number);
  TEAMSKILL_TRY(time);
  if (!*mean) return Error{"mu is missing"};
  const double count = played->value_or(0);
  if (count != std::floor(count)) return Error{"matches must be a whole number"};
  return GivenRating{std::string(*name),
                     mean->value_or(0),
                     *deviation,
                     std::optional<float>(*ladder_points),
                     static_cast<std::uint32_t>(count),
                     *time};
}

class JsonRows {
 public:
  // True if the row holds a record.
  Result<bool> read(std::string_view row, Record& record) {
    simdjson::dom::object object;
    if (const auto error = parser_.parse(row.data(), row.size()).get(object)) {
      return Error{fmt::format("not a JSON object: {}", simdjson::error_message(error))};
    }
    for (const auto [key, element] : object) {
      const auto field = std::ranges::find(field_names, key) - field_names.begin();
      if (field == std::ssize(field_names) || element.is_null()) continue;
      Value& value = record[static_cast<std::size_t>(field)];
      if (element.is_string()) {
        value = element.get_string().value_unsafe();
      } else if (field == player && (element.is_int64() || element.is_uint64())) {
        value = integer_id_ = simdjson::minify(element);
      } else {
        value = element.is_number() ? element.get_double().value_unsafe()
                                    : std::numeric_limits<double>::quiet_NaN();
      }
    }
    return true;
  }

  TextStyle style;

 private:
  simdjson::dom::parser parser_;
  std::string integer_id_;
};

class CsvRows {
 public:
  // Takes the header, and any titles above it, off `text`.
  Status begin(std::string_view& text) {
    TEAMSKILL_TRY(take_csv_header(text, std::bind_front(&CsvRows::read_header, this)));
    style.numbers = usual_number_style(dialect_);
    if (std::ranges::count(columns_, last_played) > 0) find_date_style(text);
    return {};
  }

  std::string_view take(std::string_view& text) const { return take_csv_row(text, dialect_); }

  Result<bool> read(std::string_view row, Record& record) {
    if (is_csv_filler(row, header_, dialect_)) return false;
    TEAMSKILL_TRY(split(row));
    if (cells_.size() > columns_.size()) return Error{"the row has more cells than the header"};
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const std::size_t field = columns_[index];
      const std::string_view cell = cells_[index];
      if (field == record.size() || cell.empty() || (field != player && says_missing(cell))) {
        continue;
      }
      record[field] = without_formula_guard(cell);
    }
    return true;
  }

  char newline() const { return dialect_.newline; }

  TextStyle style;

 private:
  Status split(std::string_view row) {
    memory_.release();
    if (!split_csv_row(row, dialect_.separator, cells_, memory_)) {
      return Error{"a quote is not closed"};
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    return {};
  }

  Status read_header(std::string_view row, CsvDialect dialect) {
    dialect_ = dialect;
    header_ = trimmed(row);
    TEAMSKILL_TRY(split(row));
    columns_.clear();
    for (const std::string_view cell : cells_) {
      const auto* found = std::ranges::find(field_names, column_key(cell), column_key);
      columns_.push_back(static_cast<std::size_t>(found - field_names.begin()));
    }
    for (std::size_t field = 0; field < field_names.size(); ++field) {
      const auto count = std::ranges::count(columns_, field);
      if (count > 1)
        return Error{fmt::format("it has more than one column {}", field_names[field])};
      if (count == 0 && field <= mu) return Error{"it needs the columns player and mu"};
    }
    return {};
  }

  // The first date shows whether they are day numbers, and any may settle day and month.
  void find_date_style(std::string_view rows) {
    for (bool is_first = true; !rows.empty() && style.date_order == DateOrder::unknown;) {
      Record record;
      if (!read(take(rows), record)) return;
      const auto* date = std::get_if<std::string_view>(&record[last_played]);
      if (date == nullptr) continue;
      if (std::exchange(is_first, false)) style.counts_days = is_day_number(*date, style.numbers);
      if (!needs_date_order(*date)) return;
      style.date_order = date_order_of(*date);
    }
  }

  CsvDialect dialect_;
  std::string_view header_;
  std::vector<std::size_t> columns_;  // Each one's field, or the number past the fields.
  std::vector<std::string_view> cells_;
  std::pmr::monotonic_buffer_resource memory_;
};

class RatingList {
 public:
  Status add(auto& rows, std::string_view row, std::int64_t line) {
    const Status added = add_row(rows, row, line);
    return added ? added : Error{fmt::format("{}: {}", line, added.error().message)};
  }

  std::vector<GivenRating> ratings;

 private:
  Status add_row(auto& rows, std::string_view row, std::int64_t line) {
    Record record;
    const Result<bool> found = rows.read(row, record);
    TEAMSKILL_TRY(found);
    if (!*found) return {};
    Result<GivenRating> rating = rating_of(record, rows.style);
    TEAMSKILL_TRY(rating);
    if (const auto [entry, added] = lines_.emplace(rating->player, line); !added) {
      return Error{fmt::format("this player is already on line {}", entry->second)};
    }
    ratings.push_back(std::move(*rating));
    return {};
  }

  boost::unordered_flat_map<std::string, std::int64_t> lines_;  // By player.
};

Status read_json(std::string_view text, RatingList& list) {
  const auto format = FileFormat::detect(text, ".json", {});
  std::vector<RawEvent> objects;
  const FileFormat::Cut cut = (*format)->cut(text, true, objects);
  const std::int64_t lines = (*format)->split(text.substr(0, cut.size), objects);
  JsonRows rows;
  for (const RawEvent& object : objects) {
    TEAMSKILL_TRY(list.add(rows, object.bytes, object.place.offset + 1));
  }
  return cut.damage ? Error{fmt::format("{}: {}", lines + 1, cut.damage->message)} : Status();
}

Status read_csv(std::string_view text, RatingList& list) {
  CsvRows rows;
  std::string_view body = text;
  if (const Status found = rows.begin(body); !found) return Error{"1: " + found.error().message};
  std::int64_t line = 1 + std::count(text.begin(), body.begin(), rows.newline());
  while (!body.empty()) {
    const std::string_view row = rows.take(body);
    TEAMSKILL_TRY(list.add(rows, row, line));
    line += std::ranges::count(row, rows.newline());
  }
  return {};
}

}  // namespace

void GivenRating::apply(PlayerState& row) const {
  row.belief = {mu, sigma ? *sigma * *sigma : row.belief.variance};
  row.points = points.value_or(static_cast<float>(conservative_rating(row.belief)));
  row.matches = matches;
  row.last_played = last_played;
}

Result<std::vector<GivenRating>> read_player_records(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const bool is_json = text.substr(0, text.find('{')).find_first_not_of("[] \t\r\n") == text.npos;
  RatingList list;
  TEAMSKILL_TRY(is_json ? read_json(text, list) : read_csv(text, list));
  if (list.ratings.empty()) return Error{"1: the file holds no player's record"};
  return std::move(list.ratings);
}

}  // namespace teamskill
