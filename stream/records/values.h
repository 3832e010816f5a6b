// Single values as JSON and CSV text. The `put_` forms write where room is already reserved, and
// return the end of what they wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "ratings/match.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

// The room that a number or a time needs; some of it may be used as scratch.
inline constexpr std::size_t value_room_bytes = 48;
// The longest that one can come out.
inline constexpr std::size_t value_bytes_max = 26;

// A control character takes six bytes as an escape, and text is copied eight at a time.
constexpr std::size_t json_string_room(std::size_t bytes) { return 6 * bytes + 3; }

inline char* put(char* at, std::string_view text) {
  std::memcpy(at, text.data(), text.size());
  return at + text.size();
}
// For text with `Room` readable bytes from its start. Copying them all saves a call to memcpy.
template <std::size_t Room>
char* put_with_room(char* at, std::string_view text) {
  std::memcpy(at, text.data(), Room);
  return at + text.size();
}
char* put_integer(char* at, std::uint64_t value);
// The fewest digits that read back to the same value; `null` if it is not finite.
char* put_number(char* at, double value);
char* put_number(char* at, float value);
// Quoted RFC 3339, or `null` for `no_time`.
char* put_json_time(char* at, TimeMs time);
// Quoted and escaped. Bytes that are not UTF-8 become U+FFFD.
char* put_json_string(char* at, std::string_view text);
// Whether the text is ASCII that needs no escape.
bool is_plain_json_text(std::string_view text);

void append_integer(TextBuffer& out, std::uint64_t value);
void append_number(TextBuffer& out, double value);
void append_json_time(TextBuffer& out, TimeMs time);
void append_json_string(TextBuffer& out, std::string_view text);

// A CSV cell that a spreadsheet shows as text: one that could start a formula gains a leading
// apostrophe, which `without_formula_guard` takes off again.
void append_csv_text(TextBuffer& out, std::string_view text);
std::string_view without_formula_guard(std::string_view cell);

}  // namespace teamskill
