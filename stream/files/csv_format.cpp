#include <fmt/core.h>

#include <algorithm>
#include <memory_resource>
#include <utility>

#include "stream/files/file_format.h"
#include "stream/formats/csv_decoder.h"

namespace teamskill {
namespace {

class CsvFormat final : public FileFormat {
 public:
  explicit CsvFormat(CsvDecoder decoder) : decoder_(std::move(decoder)) {}

  std::string description() const override {
    return fmt::format("CSV, one row a {}: {}", one_event_a_line() ? "match" : "player",
                       decoder_.description());
  }
  bool is_json() const override { return false; }
  char newline() const override { return decoder_.dialect().newline; }
  bool one_event_a_line() const override { return !decoder_.one_row_a_player(); }

  Cut cut(std::string_view text, bool at_end, std::vector<RawEvent>& /*events*/) override {
    if (at_end) return {.size = text.size()};
    const std::string_view rows = text.substr(0, whole_csv_rows(text, decoder_.dialect()));
    return {.size = one_event_a_line() ? rows.size() : start_of_last_match(rows)};
  }

  std::int64_t split(std::string_view text, std::vector<RawEvent>& events) const override {
    std::pmr::monotonic_buffer_resource memory;
    const bool has_quotes = text.contains('"');
    std::string_view previous_match;
    std::int64_t line = 0;
    while (!text.empty()) {
      const std::string_view row = take_csv_row(text, decoder_.dialect());
      const Place place{.offset = line};
      line += has_quotes ? std::ranges::count(row, newline()) : row.ends_with(newline());
      if (decoder_.is_filler(row)) continue;
      if (decoder_.one_row_a_player()) {
        // An id left blank below its first row, as merged cells are saved, is still that id.
        const std::string_view match = decoder_.match_of(row, memory);
        if (!events.empty() && (match.empty() || match == previous_match)) {
          events.back().bytes = {events.back().bytes.begin(), row.end()};
          continue;
        }
        previous_match = match;
      }
      events.push_back({.bytes = row, .place = place});
    }
    return line;
  }

  bool decode(MatchBuilder& builder, std::size_t first, std::size_t last) const override {
    return decoder_.decode(builder, first, last, date_order);
  }

  DateOrder date_order_shown(std::string_view event) const override {
    return decoder_.date_order_shown(event);
  }

 private:
  // The last match may have more rows to come. Only the end of the text is split, if that will do.
  std::size_t start_of_last_match(std::string_view rows) const {
    std::vector<RawEvent> events;
    for (std::size_t tail = 2048;; tail *= 4) {
      const std::size_t from = whole_csv_rows(
          rows.substr(0, rows.size() - std::min(tail, rows.size())), decoder_.dialect());
      events.clear();
      split(rows.substr(from), events);
      // The first event of a tail may be the end of a match, and the second the rest of that one.
      if (from == 0 && events.empty()) return rows.size();
      if (from == 0 || events.size() > 2) {
        return static_cast<std::size_t>(events.back().bytes.data() - rows.data());
      }
    }
  }

  CsvDecoder decoder_;
};

}  // namespace

Result<std::shared_ptr<FileFormat>> make_csv_format(std::string_view& head,
                                                    const InputConfig& config) {
  Result<CsvDecoder> decoder = CsvDecoder::create(head, config);
  TEAMSKILL_TRY(decoder);
  auto format = std::make_shared<CsvFormat>(std::move(*decoder));
  format->date_order = config.date_order;
  return {format};
}

}  // namespace teamskill
