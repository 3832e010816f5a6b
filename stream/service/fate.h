#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ratings/match.h"

namespace teamskill {

// What became of a submitted event.
struct Fate {
  enum class Kind : std::uint8_t { rated, duplicate, rejected };

  Kind kind = Kind::rated;
  Seq seq = 0;  // Its own, or that of the match that it repeats.
  std::string id;
  std::string_view reason;  // Of a rejection; a fixed word.
  std::string message;
};

}  // namespace teamskill
