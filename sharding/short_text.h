// Ids are short, and a call to memcpy or memcmp costs more than the work that it would do.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace teamskill {

template <typename Word>
inline Word load_word(const char* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// A plain assignment can compile to two narrow writes and a wide read of them, which stalls.
[[gnu::always_inline]] inline void store(std::string_view& to, std::string_view from) {
  to = {from.data(), from.size()};
}

// The first eight bytes, little-endian and filled with zeros. Reads nothing past the end.
[[gnu::always_inline]] inline std::uint64_t first_word(std::string_view text) {
  const char* const data = text.data();
  const std::size_t size = text.size();
  if (size >= 8) return load_word<std::uint64_t>(data);
  if (size >= 4) {
    const std::uint64_t last = load_word<std::uint32_t>(data + size - 4);
    return load_word<std::uint32_t>(data) | last << (8 * (size - 4));
  }
  if (size == 0) return 0;
  const auto byte = [&](std::size_t at) {
    return std::uint64_t{load_word<std::uint8_t>(data + at)} << (8 * at);
  };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

// The next eight, likewise.
[[gnu::always_inline]] inline std::uint64_t second_word(std::string_view text) {
  if (text.size() <= 8) return 0;
  if (text.size() >= 16) return load_word<std::uint64_t>(text.data() + 8);
  return load_word<std::uint64_t>(text.data() + text.size() - 8) >> (8 * (16 - text.size()));
}

// The first 16 bytes of a text, as a number that sorts as they do.
using TextHead = __uint128_t;

[[gnu::always_inline]] inline TextHead head_of(std::string_view text) {
  return TextHead{std::byteswap(first_word(text))} << 64 | std::byteswap(second_word(text));
}

// The mixing step of most quick hashes.
[[gnu::always_inline]] inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  // The halves are multiplied apart, because GCC passes a whole product through the stack.
  return static_cast<std::uint64_t>(__uint128_t{a} * b >> 64) ^ a * b;
}

[[gnu::always_inline]] inline bool same_text(std::string_view a, std::string_view b) {
  return a.size() == b.size() && first_word(a) == first_word(b) && (a.size() <= 8 || a == b);
}

}  // namespace teamskill
