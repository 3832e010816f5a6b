#pragma once

#include <cstdint>
#include <string_view>

namespace teamskill {

// XXH3. It is stored, so it may never change.
[[nodiscard]] std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed = 0) noexcept;

// For headers with no padding, which are stored as they lie in memory.
template <typename Header>
std::string_view bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

}  // namespace teamskill
