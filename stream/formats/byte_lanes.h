// For searching eight bytes at a time in an ordinary register.
#pragma once

#include <cstdint>

#include "sharding/short_text.h"

namespace teamskill {

inline constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
inline constexpr std::uint64_t high_bits = 0x80 * each_byte;

}  // namespace teamskill
