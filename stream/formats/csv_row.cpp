#include "stream/formats/csv_row.h"

#include <algorithm>
#include <bit>

#include "stream/formats/byte_lanes.h"
#include "stream/formats/words.h"

namespace teamskill {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// How far to look for a closing quote before deciding that there is none.
constexpr std::size_t quoted_cell_bytes_max = std::size_t{1} << 18;

// The quote that closes the one at `open`, or npos.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

std::size_t skip_padding(std::string_view text, std::size_t at, CsvDialect dialect) {
  while (at < text.size() && is_space(text[at]) && text[at] != dialect.separator &&
         text[at] != dialect.newline) {
    ++at;
  }
  return at;
}

// Where to carry on looking for the end of a row, from the quote at `quote`: past its cell if it
// opens one that is properly closed. npos if that depends on text that is yet to come.
std::size_t after_quote(std::string_view text, std::size_t quote, CsvDialect dialect) {
  const auto is_boundary = [&](char c) { return c == dialect.separator || c == dialect.newline; };
  std::size_t start = quote;
  while (start > 0 && !is_boundary(text[start - 1]) && is_space(text[start - 1])) --start;
  if (start > 0 && !is_boundary(text[start - 1])) return quote + 1;

  const std::string_view reach = text.substr(0, quote + quoted_cell_bytes_max);
  const std::size_t close = closing_quote(reach, quote);
  const std::size_t end = close == npos ? reach.size() : skip_padding(reach, close + 1, dialect);
  if (end < reach.size()) return is_boundary(text[end]) ? end : quote + 1;
  return reach.size() < text.size() ? quote + 1 : npos;
}

// Cells are too short for memchr and too long for a loop over bytes. The size if there is none.
std::size_t find_byte(std::string_view text, std::size_t at, char byte) {
  for (; at + sizeof(std::uint64_t) <= text.size(); at += sizeof(std::uint64_t)) {
    const std::uint64_t word =
        load_word<std::uint64_t>(text.data() + at) ^ static_cast<std::uint8_t>(byte) * each_byte;
    const std::uint64_t zeros = (word - each_byte) & ~word & high_bits;
    if (zeros != 0) return at + static_cast<std::size_t>(std::countr_zero(zeros)) / 8;
  }
  while (at < text.size() && text[at] != byte) ++at;
  return at;
}

std::string_view without_doubled_quotes(std::string_view cell, std::pmr::memory_resource& memory) {
  if (!cell.contains('"')) return cell;
  auto* const plain = static_cast<char*>(memory.allocate(cell.size(), 1));
  std::size_t size = 0;
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain[size++] = cell[i];
  return {plain, size};
}

}  // namespace

std::string_view take_csv_row(std::string_view& text, CsvDialect dialect) noexcept {
  std::size_t end = text.find(dialect.newline);
  for (std::size_t at = text.substr(0, end).find('"'); at != npos;) {
    std::size_t next = after_quote(text, at, dialect);
    if (next == npos) {
      const std::size_t close = closing_quote(text, at);
      next = (close == npos ? at : close) + 1;
    }
    if (next > end) end = text.find(dialect.newline, next);
    at = text.substr(0, end).find('"', next);
  }
  const std::string_view row = text.substr(0, end == npos ? npos : end + 1);
  text.remove_prefix(row.size());
  return row;
}

std::size_t whole_csv_rows(std::string_view text, CsvDialect dialect) noexcept {
  std::size_t whole = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t quote = std::min(text.find('"', at), text.size());
    const std::size_t newline = text.substr(at, quote - at).rfind(dialect.newline);
    if (newline != npos) whole = at + newline + 1;
    at = quote == text.size() ? npos : after_quote(text, quote, dialect);
  }
  return whole;
}

[[gnu::flatten]] bool split_csv_row(std::string_view row, char separator,
                                    std::vector<std::string_view>& cells,
                                    std::pmr::memory_resource& memory, std::size_t cells_max) {
  // No newline is special here: within one row it is either quoted or trailing space.
  const CsvDialect dialect{.separator = separator, .newline = separator};
  cells.clear();
  for (std::size_t at = 0; at <= row.size() && cells_max > 0; ++at, --cells_max) {
    at = skip_padding(row, at, dialect);
    const std::size_t start = at;
    if (at < row.size() && row[at] == '"') {
      const std::size_t close = closing_quote(row, start);
      if (close == npos) return false;
      at = skip_padding(row, close + 1, dialect);
      if (at < row.size() && row[at] != separator) return false;
      cells.push_back(without_doubled_quotes(row.substr(start + 1, close - start - 1), memory));
    } else {
      at = find_byte(row, at, separator);
      std::size_t end = at;
      while (end > start && is_space(row[end - 1])) --end;
      cells.emplace_back(row.data() + start, end - start);
    }
  }
  return true;
}

}  // namespace teamskill
