// Reduces players' statistics, of any names and scales, to one number for each player.
#pragma once

#include <span>

#include "ratings/chemistry/field.h"
#include "ratings/chemistry/knowledge.h"

namespace teamskill::chemistry {

// How well a player did by the statistics that go with winning, in deviations within the match.
struct Showing {
  bool known = false;
  double value = 0;
};

// By seat, or empty if the match has no statistics. Valid until the thread's next call. Notes in
// `lesson` which statistics the winner led in.
[[nodiscard]] std::span<const Showing> read_statistics(const Field& field, Lesson& lesson);

}  // namespace teamskill::chemistry
