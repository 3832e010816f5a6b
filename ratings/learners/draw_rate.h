// The share of a pool's two-team matches that were drawn, for learners with no notion of a draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ratings/model.h"

namespace teamskill {

// The methods are those of `Model`, with the same rules for threads.
class DrawRate {
 public:
  static constexpr std::size_t lesson_bytes = 8;

  static void write_lessons(const Block& block);
  void learn(std::span<const std::byte> lessons);
  void end_epoch() { settled_ = seen_; }

  // As of the last epoch's end. Counting one decided match more keeps it below 1.
  double rate() const {
    return static_cast<double>(settled_.draws) / static_cast<double>(settled_.matches + 1);
  }

  std::string learned() const;
  Status restore(std::string_view learned);

 private:
  struct Counts {
    std::uint64_t matches = 0;
    std::uint64_t draws = 0;
  };

  Counts settled_;
  Counts seen_;
};

}  // namespace teamskill
