// Why an event could not be decoded: the values of Rejection::reason.
#pragma once

#include <array>
#include <string_view>

namespace teamskill::reason {

inline constexpr std::string_view malformed = "malformed";  // Not JSON, or not a CSV row.
inline constexpr std::string_view invalid = "invalid";      // Readable, but not a match.
inline constexpr std::string_view oversized = "oversized";  // Past a limit.

inline constexpr std::array of_decoding{malformed, invalid, oversized};

}  // namespace teamskill::reason
