#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "sharding/short_text.h"

namespace teamskill {

// Where a text has a quote, a backslash or a control character: a bit for each byte. They are found
// in one SIMD pass, since searching for each string's end in turn makes it wait for the one before.
class StringStops {
 public:
  // 64 readable bytes follow the text. `memory` is borrowed, and may be used again for the next.
  StringStops(std::string_view padded, std::vector<char>& memory);

  // The first stop from `at` on, or somewhere from the text's end on. `at` is at most one past it.
  std::size_t next(std::size_t at) const {
    for (;; at += 56) {
      const std::uint64_t ahead = load_word<std::uint64_t>(bits_ + at / 8) >> at % 8;
      if (ahead != 0) [[likely]]
        return at + static_cast<std::size_t>(std::countr_zero(ahead));
    }
  }

  // If not, the text or its padding has a byte that is not.
  bool is_surely_ascii() const { return is_surely_ascii_; }

 private:
  const char* bits_;
  bool is_surely_ascii_;
};

}  // namespace teamskill
