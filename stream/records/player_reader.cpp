#include "stream/records/player_reader.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <limits>
#include <memory_resource>
#include <utility>
#include <variant>

#include "ratings/rated.h"
#include "stream/formats/csv_row.h"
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

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == text.npos; }

Result<std::optional<double>> number_in(const Record& record, Field field, double least,
                                        double most) {
  double number = std::numeric_limits<double>::quiet_NaN();
  if (const auto* given = std::get_if<double>(&record[field])) {
    number = *given;
  } else if (const auto* text = std::get_if<std::string_view>(&record[field])) {
    number = parse_number(*text).value_or(number);
  } else {
    return std::optional<double>();
  }
  if (number >= least && number <= most) return std::optional(number);
  return Error{fmt::format("{} must be a number from {} to {}", field_names[field], least, most)};
}

Result<TimeMs> time_in(const Record& record) {
  std::optional<TimeMs> time = no_time;
  if (const auto* epoch = std::get_if<double>(&record[last_played])) time = time_from_epoch(*epoch);
  if (const auto* text = std::get_if<std::string_view>(&record[last_played]))
    time = parse_time(*text);
  if (!time) return Error{"last_played must be a time such as 2026-05-01T12:00:00Z"};
  return *time;
}

Result<GivenRating> rating_of(const Record& record) {
  const auto* name = std::get_if<std::string_view>(&record[player]);
  if (name == nullptr || name->empty() || name->size() > id_bytes_max || !is_utf8(*name)) {
    return Error{fmt::format("player must be an id of 1 to {} bytes of UTF-8", id_bytes_max)};
  }
  const auto mean = number_in(record, mu, -rating_max, rating_max);
  const auto deviation = number_in(record, sigma, 0, rating_max);
  const auto ladder_points = number_in(record, points, -4 * rating_max, 4 * rating_max);
  const auto played = number_in(record, matches, 0, std::numeric_limits<std::int32_t>::max());
  const Result<TimeMs> time = time_in(record);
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
  static std::string_view take(std::string_view& text) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    return line;
  }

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

 private:
  simdjson::dom::parser parser_;
  std::string integer_id_;
};

class CsvRows {
 public:
  explicit CsvRows(std::string_view text) {
    if (const std::size_t mark = text.find_first_of(",;\t"); mark != text.npos) {
      dialect_.separator = text[mark];
    }
  }

  std::string_view take(std::string_view& text) const { return take_csv_row(text, dialect_); }

  Result<bool> read(std::string_view row, Record& record) {
    memory_.release();
    if (!split_csv_row(row, dialect_.separator, cells_, memory_)) {
      return Error{"a quote is not closed"};
    }
    if (columns_.empty()) return read_header();
    if (cells_.size() > columns_.size()) return Error{"the row has more cells than the header"};
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      if (columns_[cell] < record.size() && !cells_[cell].empty()) {
        record[columns_[cell]] = without_formula_guard(cells_[cell]);
      }
    }
    return !std::ranges::all_of(cells_, &std::string_view::empty);
  }

 private:
  Result<bool> read_header() {
    for (const std::string_view cell : cells_) {
      const auto* found = std::ranges::find_if(
          field_names, [&](std::string_view name) { return boost::iequals(name, cell); });
      columns_.push_back(static_cast<std::size_t>(found - field_names.begin()));
    }
    if (std::ranges::count(columns_, player) == 1 && std::ranges::count(columns_, mu) == 1) {
      return false;
    }
    return Error{"expected JSON Lines of players, or CSV with the columns player and mu"};
  }

  CsvDialect dialect_;
  std::vector<std::size_t> columns_;  // Each one's field, or a number past the fields.
  std::vector<std::string_view> cells_;
  std::pmr::monotonic_buffer_resource memory_;
};

Result<std::vector<GivenRating>> read_rows(std::string_view text, auto rows) {
  std::vector<GivenRating> ratings;
  boost::unordered_flat_map<std::string, std::size_t> lines;  // By player.
  const auto add = [&](std::string_view row, std::size_t line) -> Status {
    Record record;
    const Result<bool> found = rows.read(row, record);
    TEAMSKILL_TRY(found);
    if (!*found) return {};
    Result<GivenRating> rating = rating_of(record);
    TEAMSKILL_TRY(rating);
    if (const auto [entry, added] = lines.emplace(rating->player, line); !added) {
      return Error{fmt::format("this player is already on line {}", entry->second)};
    }
    ratings.push_back(std::move(*rating));
    return {};
  };
  for (std::size_t line = 1; !text.empty();) {
    const std::string_view row = rows.take(text);
    if (const Status status = is_blank(row) ? Status() : add(row, line); !status) {
      return Error{fmt::format("{}: {}", line, status.error().message)};
    }
    line += static_cast<std::size_t>(std::ranges::count(row, '\n'));
  }
  return ratings;
}

}  // namespace

void GivenRating::apply(PlayerState& row) const {
  row.belief = {mu, sigma ? *sigma * *sigma : row.belief.variance};
  row.points = points.value_or(static_cast<float>(conservative_rating(row.belief)));
  row.matches = matches;
  row.last_played = last_played;
}

Result<std::vector<GivenRating>> read_player_records(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const bool json = is_blank(text.substr(0, text.find('{')));
  return json ? read_rows(text, JsonRows()) : read_rows(text, CsvRows(text));
}

}  // namespace teamskill
