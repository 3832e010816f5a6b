// What a match's result, margins and statistics say about each team. A match of any shape is read
// as a set of pairings of two teams.
#pragma once

#include <cstdint>
#include <span>

#include "ratings/chemistry/field.h"
#include "ratings/chemistry/statistics.h"

namespace teamskill::chemistry {

// A term of variance v that enters the team's performance with weight w gains `w * v * step` in
// mean and `w * w * information` in precision.
struct Evidence {
  double step = 0;
  double information = 0;
  double result_step = 0;     // That of the bare result, with no margin and no excuse.
  double unexcused_step = 0;  // Had nobody quit.
  double quitter_step = 0;    // The worse of that and a plain loss.
  double showing = 0;         // The mean of the team's known showings,
  double showing_count = 0;   // and how many there are.
  SkillSlopes step_slopes;
  VarianceSlopes information_slopes;
};

// By team, and valid until the thread's next call. Adds to `lesson` how the forecast fared.
[[nodiscard]] std::span<const Evidence> weigh_result(const Field& field,
                                                     std::span<const Showing> showings,
                                                     Lesson& lesson);

}  // namespace teamskill::chemistry
