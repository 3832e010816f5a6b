// The hash of a player's name, in line for the decoder, which needs one for every seat.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sharding/short_text.h"

namespace teamskill {

// Users choose their names, so each process draws its own seed to keep them from choosing
// collisions.
extern const std::array<std::uint64_t, 2> name_seed;

[[nodiscard]] std::uint32_t hash_long_name(std::string_view name) noexcept;

// `head` is the name's own.
[[gnu::always_inline]] inline std::uint32_t hash_name(std::string_view name, TextHead head) {
  if (name.size() > sizeof head) return hash_long_name(name);
  const std::uint64_t mixed = folded_product(static_cast<std::uint64_t>(head >> 64) ^ name_seed[0],
                                             static_cast<std::uint64_t>(head) ^ name_seed[1]);
  return static_cast<std::uint32_t>(folded_product(mixed + name.size(), 0x9E37'79B9'7F4A'7C15));
}

}  // namespace teamskill
