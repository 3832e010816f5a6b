// Reads any JSON event in full, with simdjson.
#pragma once

#include <cstddef>

#include "stream/formats/event_shape.h"
#include "stream/formats/json_plan.h"
#include "stream/formats/match_builder.h"

namespace teamskill {

// Fills the builder's draft, which the plan's layout has begun, and teaches `shape` unless that is
// null. False, with the event rejected, if it will not do. `padded` is the event's text, or a copy
// of it, with padding.
[[nodiscard]] bool parse_event(const JsonPlan& plan, const Spelling& spelling,
                               MatchBuilder& builder, std::size_t event, const char* padded,
                               EventShape* shape);

}  // namespace teamskill
