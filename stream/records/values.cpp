#include "stream/records/values.h"

#include <bit>
#include <boost/locale/utf.hpp>

#include "stream/formats/byte_lanes.h"
#include "stream/formats/time_text.h"

namespace teamskill {
namespace {

// How many of a word's first bytes are ASCII that needs no escape. A short text's zeros are not.
std::size_t count_plain(std::uint64_t word) {
  const std::uint64_t borrows = ((word ^ '"' * each_byte) - each_byte) |
                                ((word ^ '\\' * each_byte) - each_byte) | (word - ' ' * each_byte);
  return static_cast<std::size_t>(std::countr_zero((borrows | word) & high_bits)) / 8;
}

char* put_escape(char* at, char byte) {
  constexpr std::string_view hex = "0123456789abcdef";
  constexpr std::string_view named = "\"\\\n\r\t";
  constexpr std::string_view letters = "\"\\nrt";
  *at++ = '\\';
  if (const std::size_t found = named.find(byte); found != std::string_view::npos) {
    return put(at, letters.substr(found, 1));
  }
  const auto code = static_cast<unsigned char>(byte);
  return put(put(put(at, "u00"), hex.substr(code >> 4, 1)), hex.substr(code & 15, 1));
}

// Writes the character that starts `text` and is not plain, and drops it from there.
[[gnu::noinline]] char* put_with_care(char* at, std::string_view& text) {
  namespace utf = boost::locale::utf;
  auto next = text.begin();
  const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
  const bool valid = point != utf::illegal && point != utf::incomplete;
  const std::string_view bytes(text.begin(), valid ? next : text.begin() + 1);
  text.remove_prefix(bytes.size());
  if (!valid) return put(at, "\xEF\xBF\xBD");
  return bytes.size() == 1 ? put_escape(at, bytes[0]) : put(at, bytes);
}

// Apostrophes are looked past so that the guard can be told from an id's own.
bool could_start_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos && std::string_view("=+-@\t\r\n").contains(text[first]);
}

}  // namespace

char* put_json_time(char* at, TimeMs time) {
  return time == no_time ? put(at, "null") : put(write_time(put(at, "\""), time), "\"");
}

bool is_plain_json_text(std::string_view text) {
  while (count_plain(first_word(text)) == 8) text.remove_prefix(8);
  return count_plain(first_word(text)) == text.size();
}

char* put_json_string(char* at, std::string_view text) {
  *at++ = '"';
  while (!text.empty()) {
    const std::uint64_t word = first_word(text);
    const std::size_t plain = count_plain(word);
    std::memcpy(at, &word, sizeof word);
    at += plain;
    if (plain == text.size()) break;
    std::string_view rest = text.substr(plain);
    if (plain < sizeof word) at = put_with_care(at, rest);
    text = rest;
  }
  *at++ = '"';
  return at;
}

void append_integer(TextBuffer& out, std::uint64_t value) {
  out.keep(put_integer(out.room(value_room_bytes), value));
}

void append_number(TextBuffer& out, double value) {
  out.keep(put_number(out.room(value_room_bytes), value));
}

void append_json_time(TextBuffer& out, TimeMs time) {
  out.keep(put_json_time(out.room(value_room_bytes), time));
}

void append_json_string(TextBuffer& out, std::string_view text) {
  out.keep(put_json_string(out.room(json_string_room(text.size())), text));
}

void append_csv_text(TextBuffer& out, std::string_view text) {
  const bool guarded = could_start_formula(text);
  const bool quoted = text.find_first_of(",;\"\t\r\n ") != std::string_view::npos;
  if (quoted) out.append('"');
  if (guarded) out.append('\'');
  for (const char byte : text) {
    if (byte == '"') out.append('"');
    out.append(byte);
  }
  if (quoted) out.append('"');
}

std::string_view without_formula_guard(std::string_view cell) {
  return cell.starts_with('\'') && could_start_formula(cell) ? cell.substr(1) : cell;
}

}  // namespace teamskill
