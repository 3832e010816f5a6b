#include "stream/formats/time_text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "sharding/short_text.h"
#include "stream/formats/words.h"

namespace teamskill {
namespace {

constexpr TimeMs ms_per_minute = 60'000;

// These two give `no_time` for what does not exist: GCC copies an optional so that its reader
// stalls.
[[gnu::always_inline]] inline TimeMs midnight(int year, int month, int day) {
  if (month < 1 || month > 12 || day < 1 || day > 31) return no_time;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return no_time;
  return std::chrono::sys_days(date).time_since_epoch().count() * ms_per_day;
}

// A leap second is read as the start of the next minute.
TimeMs time_of_day(int hour, int minute, int second) {
  if (hour > 23 || minute > 59 || second > 60) return no_time;
  return (hour * 60 + minute) * ms_per_minute + TimeMs{second} * 1000;
}

// Eight characters against a pattern in which 0 stands for any digit, all at once.
class DigitWord {
 public:
  [[gnu::always_inline]] DigitWord(const char* text, std::string_view pattern)
      : digits_(load_word<std::uint64_t>(text) ^ first_word(pattern)) {
    std::uint64_t headroom = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      headroom |= std::uint64_t{pattern[i] == '0' ? 0x7FU - 9 : 0x7FU} << (8 * i);
    }
    fits_ = (((digits_ + headroom) | digits_) & 0x8080'8080'8080'8080) == 0;
  }

  bool fits() const { return fits_; }
  int pair(int at) const {
    return static_cast<int>((digits_ * 10 + (digits_ >> 8)) >> (8 * at) & 0xFF);
  }

 private:
  std::uint64_t digits_;
  bool fits_;
};

// Nearly every time is 2026-05-01 or 2026-05-01T12:00:00Z. `no_time` for any other.
TimeMs parse_usual_time(std::string_view text) {
  if (text.size() != 10 && text.size() != 20) return no_time;
  const DigitWord start(&text[0], "0000-00-");
  const DigitWord date(&text[2], "00-00-00");
  if (!start.fits() || !date.fits()) return no_time;
  const auto day = midnight(start.pair(0) * 100 + date.pair(0), date.pair(3), date.pair(6));
  if (day == no_time || text.size() == 10) return day;
  const DigitWord clock(text.data() + 11, "00:00:00");
  const auto since_midnight = time_of_day(clock.pair(0), clock.pair(3), clock.pair(6));
  if (text[10] != 'T' || text[19] != 'Z' || !clock.fits() || since_midnight == no_time)
    return no_time;
  return day + since_midnight;
}

std::optional<TimeMs> if_known(TimeMs time) {
  return time == no_time ? std::nullopt : std::optional(time);
}

class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::optional<TimeMs> time(DateOrder order) {
    const std::optional<TimeMs> day = date(order);
    if (!day) return std::nullopt;
    if (rest_.empty()) return day;
    if (!take_any("Tt ,")) return std::nullopt;
    skip(" ");
    const std::optional<TimeMs> since_midnight = clock();
    const std::optional<TimeMs> offset = zone();
    if (!since_midnight || !offset || !rest_.empty()) return std::nullopt;
    return *day + *since_midnight - *offset;
  }

  bool starts_with_year_last() {
    const auto is_short = [](Number part) { return part.digits == 1 || part.digits == 2; };
    return is_short(number()) && take_any("/-") && is_short(number()) && take_any("/-");
  }

 private:
  struct Number {
    int value = 0;
    int digits = 0;
  };

  Number number(int digits_max = 8) {
    Number read;
    for (; read.digits < digits_max && !rest_.empty() && is_digit(rest_[0]); ++read.digits) {
      read.value = read.value * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return read;
  }

  bool take_any(std::string_view marks) {
    if (rest_.empty() || std::ranges::find(marks, rest_[0]) == marks.end()) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_word(std::string_view word) {
    if (!same_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip(std::string_view marks) {
    while (take_any(marks)) {
    }
  }

  // The position, from 1, of the name that comes next in full or cut to three letters; or 0.
  template <std::size_t Count>
  int name_among(const std::array<std::string_view, Count>& names) {
    if (rest_.empty() || is_digit(rest_[0])) return 0;
    for (std::size_t i = 0; i < Count; ++i) {
      if (take_word(names[i]) || take_word(names[i].substr(0, 3))) return static_cast<int>(i + 1);
    }
    return 0;
  }

  int month_name() {
    static constexpr std::array<std::string_view, 12> months{
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    return take_word("sept ") ? 9 : name_among(months);
  }

  void skip_weekday() {
    static constexpr std::array<std::string_view, 7> weekdays{
        "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    if (name_among(weekdays) != 0) skip(", ");
  }

  // Two digits are read as POSIX reads them, from 1969 to 2068.
  std::optional<TimeMs> date_ending_in_year(int month, int day) {
    skip("/-., ");
    const Number year = number();
    if (year.digits == 2)
      return if_known(midnight(year.value + (year.value < 69 ? 2000 : 1900), month, day));
    return year.digits == 4 ? if_known(midnight(year.value, month, day)) : std::nullopt;
  }

  std::optional<TimeMs> date(DateOrder order) {
    skip_weekday();
    if (const int month = month_name(); month != 0) {
      skip(". ");
      return date_ending_in_year(month, number(2).value);
    }
    const Number first = number();
    if (first.digits == 8) {
      return if_known(midnight(first.value / 10'000, first.value / 100 % 100, first.value % 100));
    }
    const bool dotted = rest_.starts_with('.');
    if (!take_any("-/. ")) return std::nullopt;
    skip(" ");
    const int named_month = month_name();
    const int second = named_month != 0 ? named_month : number(2).value;
    if (first.digits == 4) {
      return take_any("-/. ") ? if_known(midnight(first.value, second, number(2).value))
                              : std::nullopt;
    }
    if (first.digits > 2 || rest_.empty() || is_digit(rest_[0])) return std::nullopt;
    if (order == DateOrder::month_first && named_month == 0) {
      return date_ending_in_year(first.value, second);
    }
    // Those who write 01.02.2024 put the day first.
    if (order == DateOrder::unknown && named_month == 0 && !dotted) return std::nullopt;
    return date_ending_in_year(second, first.value);
  }

  std::optional<TimeMs> clock() {
    Number hour = number(2);
    const bool colons = take_any(":");
    const Number minute = number(2);
    const bool has_second = colons ? take_any(":") : !rest_.empty() && is_digit(rest_[0]);
    const Number second = has_second ? number(2) : Number{.value = 0, .digits = 2};
    if (hour.digits == 0 || minute.digits != 2 || second.digits != 2) return std::nullopt;

    Number fraction{.value = 0, .digits = 3};
    if (has_second && take_any(".,")) {
      fraction = number(3);
      if (fraction.digits == 0) return std::nullopt;
      for (; fraction.digits < 3; ++fraction.digits) fraction.value *= 10;
      skip("0123456789");
    }
    skip(" ");
    if (const bool afternoon = take_word("pm"); afternoon || take_word("am")) {
      if (hour.value < 1 || hour.value > 12) return std::nullopt;
      hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    }
    const std::optional<TimeMs> whole =
        if_known(time_of_day(hour.value, minute.value, second.value));
    return whole ? std::optional(*whole + fraction.value) : std::nullopt;
  }

  std::optional<TimeMs> zone() {
    skip(" ");
    if (take_any("Zz")) return 0;
    const bool named = take_word("utc") || take_word("gmt");
    const bool west = rest_.starts_with('-');
    if (!take_any("+-")) return 0;
    const Number hours = number(2);
    const bool colon = take_any(":");
    const Number minutes = number(2);
    if (hours.digits == 0 || minutes.digits == 1 || (colon && minutes.digits == 0)) return {};
    if (!named) take_word(" utc");  // As Go prints times.
    const std::optional<TimeMs> offset = if_known(time_of_day(hours.value, minutes.value, 0));
    return offset && west ? -*offset : offset;
  }

  std::string_view rest_;
};

[[gnu::noinline]] TimeMs parse_unusual_time(std::string_view text, DateOrder order) {
  if (const std::optional<TimeMs> time = TimeScanner(trimmed(text)).time(order)) return *time;
  const std::optional<double> number = parse_number(text);
  return number ? time_from_epoch(*number).value_or(no_time) : no_time;
}

char* write_digits(char* out, int value, int digits, char after) {
  for (int i = digits - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  out[digits] = after;
  return out + digits + 1;
}

}  // namespace

std::optional<TimeMs> parse_time(std::string_view text, DateOrder order) noexcept {
  TimeMs time = parse_usual_time(text);
  if (time == no_time) time = parse_unusual_time(text, order);
  if (time < time_min || time > time_max) return std::nullopt;
  return time;
}

bool needs_date_order(std::string_view text) noexcept {
  return TimeScanner(trimmed(text)).starts_with_year_last();
}

std::optional<TimeMs> time_from_epoch(double number) noexcept {
  const double ms = std::abs(number) < 1e11 ? number * 1000 : number;
  if (!(ms >= static_cast<double>(time_min) && ms <= static_cast<double>(time_max))) return {};
  return std::llround(ms);
}

char* write_time(char* out, TimeMs time) noexcept {
  const std::chrono::sys_time<std::chrono::milliseconds> moment{
      std::chrono::milliseconds(std::clamp(time, time_min, time_max))};
  const auto day = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(day);
  const auto ms = static_cast<int>((moment - day).count());
  out = write_digits(out, static_cast<int>(date.year()), 4, '-');
  out = write_digits(out, static_cast<int>(static_cast<unsigned>(date.month())), 2, '-');
  out = write_digits(out, static_cast<int>(static_cast<unsigned>(date.day())), 2, 'T');
  out = write_digits(out, ms / 3'600'000, 2, ':');
  out = write_digits(out, ms / 60'000 % 60, 2, ':');
  if (ms % 1000 == 0) return write_digits(out, ms / 1000 % 60, 2, 'Z');
  return write_digits(write_digits(out, ms / 1000 % 60, 2, '.'), ms % 1000, 3, 'Z');
}

std::string format_time(TimeMs time) {
  std::array<char, time_text_bytes_max> text{};
  return {text.data(), write_time(text.data(), time)};
}

}  // namespace teamskill
