#include "stream/formats/words.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace teamskill {
namespace {

constexpr std::size_t styled_bytes_max = 64;

// A word of up to eight bytes, in lower case, to be compared as one number.
constexpr std::uint64_t packed_word(std::string_view text) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    word |= std::uint64_t{static_cast<unsigned char>(to_lower(text[i]))} << (8 * i);
  }
  return word;
}

constexpr auto word_list(auto... words) { return std::array{packed_word(words)...}; }

constexpr auto true_words = word_list("true", "1", "yes", "y", "t");
constexpr auto false_words = word_list("false", "0", "no", "n", "f");
constexpr auto win_words =
    word_list("win", "w", "won", "winner", "victory", "true", "yes", "y", "1", "1.0", "1,0", "1-0");
constexpr auto loss_words = word_list("loss", "l", "lost", "lose", "loser", "defeat", "false", "no",
                                      "n", "0", "0.0", "0,0", "0-1");
constexpr auto draw_words = word_list("draw", "d", "drawn", "tie", "tied", "0.5", "0,5", "1/2", "½",
                                      "1/2-1/2", "½-½", "0.5-0.5");

template <std::size_t Count>
bool is_one_of(std::string_view text, const std::array<std::uint64_t, Count>& words) {
  if (text.size() > sizeof(std::uint64_t) || text.ends_with('\0')) return false;
  return std::ranges::find(words, packed_word(text)) != words.end();
}

std::optional<double> parse_plain_number(std::string_view text) {
  double number = 0;
  const char* const begin = text.data();
  const auto [end, error] = std::from_chars(begin, begin + text.size(), number);
  if (error != std::errc() || end != begin + text.size() || !(std::abs(number) <= number_max)) {
    return std::nullopt;
  }
  return number + 0.0;  // Turns -0 into 0.
}

// Whether `digits` is like 1,234,567 with `mark` between the groups.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits.front() == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool between_groups = (digits.size() - i) % 4 == 0;
    if (between_groups ? digits[i] != mark : !is_digit(digits[i])) return false;
  }
  return true;
}

std::optional<double> parse_styled_number(std::string_view text, NumberStyle style) {
  const std::size_t last = text.find_last_of(".,");
  char decimal_mark = last == std::string_view::npos ? style.decimal_mark : text[last];
  if (decimal_mark != style.decimal_mark) {
    const bool several_groups = text.find(decimal_mark) != last;
    if (style.sure || several_groups) {
      decimal_mark = style.decimal_mark;
    } else if (is_grouped(text, decimal_mark)) {
      return std::nullopt;
    }
  }
  const std::size_t point = text.find(decimal_mark);
  const std::string_view whole = text.substr(0, point);

  std::array<char, styled_bytes_max> plain{};
  if (text.size() > plain.size()) return parse_plain_number(text);
  char* end = plain.data();
  const std::size_t group = whole.find_first_of(".,' ");
  if (group == std::string_view::npos) {
    end = std::ranges::copy(whole, end).out;
  } else if (is_grouped(whole, whole[group])) {
    end = std::ranges::remove_copy(whole, end, whole[group]).out;
  } else {
    return std::nullopt;
  }
  if (point != std::string_view::npos) {
    *end++ = '.';
    end = std::ranges::copy(text.substr(point + 1), end).out;
  }
  return parse_plain_number({plain.data(), end});
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

bool same_ignoring_case(std::string_view a, std::string_view b) noexcept {
  return std::ranges::equal(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t shown_bytes_max = 60;
  constexpr std::string_view hex = "0123456789abcdef";
  std::size_t shown = std::min(text.size(), shown_bytes_max);
  // Stops between characters, not within one.
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;

  std::string quoted = "\"";
  for (const char c : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      quoted += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    } else {
      quoted += c;
    }
  }
  return quoted + (shown < text.size() ? "...\"" : "\"");
}

std::optional<double> parse_any_number(std::string_view text, NumberStyle style) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  // French spreadsheets group digits with spaces that do not break.
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    if (!text.contains(space) || text.size() > styled_bytes_max) continue;
    std::string spaced(text);
    for (std::size_t at = 0; (at = spaced.find(space, at)) != std::string::npos;) {
      spaced.replace(at, space.size(), " ");
    }
    return parse_styled_number(spaced, style);
  }
  return parse_styled_number(text, style);
}

std::optional<bool> parse_flag(std::string_view text) noexcept {
  if (is_one_of(text, false_words)) return false;
  if (is_one_of(text, true_words)) return true;
  return std::nullopt;
}

Outcome parse_outcome(std::string_view text,
                      const std::map<std::string, Outcome>& own_words) noexcept {
  for (const auto& [word, outcome] : own_words) {
    if (same_ignoring_case(text, word)) return outcome;
  }
  if (is_one_of(text, win_words)) return Outcome::win;
  if (is_one_of(text, loss_words)) return Outcome::loss;
  if (is_one_of(text, draw_words)) return Outcome::draw;
  return Outcome::none;
}

}  // namespace teamskill
