#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "sharding/short_text.h"

namespace teamskill {

// Makes MatchKey::content. That is stored for ever, so neither this nor what MatchBuilder feeds it
// may ever change. It sums one wide multiplication for each two words, as XXH3 does, with a salt
// that tells their position; a library's hash would need the match copied out as bytes first.
class ContentHash {
 public:
  [[gnu::always_inline]] void add(std::uint64_t first, std::uint64_t second) {
    salt_ += 0x9E37'79B9'7F4A'7C15;
    sum_ += folded_product(first ^ salt_, second ^ std::rotl(salt_, 29));
  }

  // `head` is the text's own.
  [[gnu::always_inline]] void add(std::string_view text, TextHead head) {
    salt_ += text.size();
    add(static_cast<std::uint64_t>(head >> 64), static_cast<std::uint64_t>(head));
    while (text.size() > sizeof head) [[unlikely]] {
      text.remove_prefix(sizeof head);
      add(first_word(text), second_word(text));
    }
  }

  [[gnu::always_inline]] void add(std::string_view text) {
    ++salt_;
    if (!text.empty()) add(text, head_of(text));
  }

  std::uint32_t value() const { return static_cast<std::uint32_t>(sum_ ^ sum_ >> 32); }

 private:
  std::uint64_t salt_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace teamskill
