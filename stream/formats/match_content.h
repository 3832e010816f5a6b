#pragma once

#include <cstdint>
#include <span>

#include "stream/batch.h"

namespace teamskill {

// MatchKey::content for the last match of a batch, whose teams have these places by their position
// in the event. It is stored for ever, so what goes into it may never change: the time, the mode,
// and each team's place, score, side and players, with their weights, parties and statistics.
[[nodiscard]] std::uint32_t hash_last_match(const Batch& batch,
                                            std::span<const std::uint16_t> places);

}  // namespace teamskill
