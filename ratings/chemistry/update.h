#pragma once

#include "ratings/chemistry/field.h"
#include "ratings/chemistry/knowledge.h"

namespace teamskill::chemistry {

// Moves the field's players and subgroups by the match's result, and returns what it teaches.
[[nodiscard]] Lesson apply_result(const Field& field);

}  // namespace teamskill::chemistry
