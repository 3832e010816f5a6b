// Numbers, flags and results as they are spelled in events and files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "stream/formats/input_config.h"

namespace teamskill {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

template <typename Visit>
void for_each_part(std::string_view text, char separator, const Visit& visit) {
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    visit(text.substr(0, end));
  }
}

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] bool same_ignoring_case(std::string_view a, std::string_view b) noexcept;

// Someone's text for a one-line message: quoted, shortened, and with control characters escaped.
[[nodiscard]] std::string in_quotes(std::string_view text);

// Beyond this a double no longer holds every integer, and no game counts so high.
inline constexpr double number_max = 1e15;

// How a file writes 1,234.5.
struct NumberStyle {
  char decimal_mark = '.';
  // Without this, "1,234" and "1.234" are read only where the mark in them is the decimal one.
  bool sure = false;
};

[[nodiscard]] std::optional<double> parse_any_number(std::string_view text, NumberStyle style);

// A finite number no larger than `number_max`. Most are a few digits, which are read in line.
[[nodiscard, gnu::always_inline]] inline std::optional<double> parse_number(
    std::string_view text, NumberStyle style = {}) {
  std::int64_t whole = 0;
  std::size_t digits = 0;
  while (digits < text.size() && digits < 15 && is_digit(text[digits])) {
    whole = whole * 10 + (text[digits++] - '0');
  }
  if (digits == text.size() && digits > 0) return static_cast<double>(whole);
  return parse_any_number(text, style);
}

[[nodiscard]] std::optional<bool> parse_flag(std::string_view text) noexcept;

// Whatever the case. `Outcome::none` for an unknown word.
[[nodiscard]] Outcome parse_outcome(std::string_view text,
                                    const std::map<std::string, Outcome>& own_words) noexcept;

}  // namespace teamskill
