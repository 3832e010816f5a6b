// Times as people and programs write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ratings/match.h"

namespace teamskill {

// The years 0001 to 9999, which is all that RFC 3339 can print.
inline constexpr TimeMs time_min = -62'135'596'800'000;
inline constexpr TimeMs time_max = 253'402'300'799'999;

// How to read 01/02/2024.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

// Reads RFC 3339, a date, epoch seconds or milliseconds, and the looser spellings listed in
// docs/input.md. A time with no zone is UTC. A date that needs an `order` fails without one.
[[nodiscard]] std::optional<TimeMs> parse_time(std::string_view text,
                                               DateOrder order = DateOrder::unknown) noexcept;

// Whether the text starts like 01/02/2024, with the year last, and so needs an order.
[[nodiscard]] bool needs_date_order(std::string_view text) noexcept;

// Seconds below 1e11, which is the year 5138, and milliseconds from there on.
[[nodiscard]] std::optional<TimeMs> time_from_epoch(double number) noexcept;

inline constexpr std::size_t time_text_bytes_max = 24;

// Writes 2026-05-01T12:00:00Z, with milliseconds if there are any, and returns the end. A time
// outside `time_min` to `time_max` is written as the nearer of them.
char* write_time(char* out, TimeMs time) noexcept;
[[nodiscard]] std::string format_time(TimeMs time);

}  // namespace teamskill
