// Expectation propagation along a finishing order: each team is compared with the next.
#pragma once

#include <cstdint>
#include <span>

#include "ratings/math/contest.h"

namespace teamskill::math {

// `chains` holds, for each contest, the indexes into `teams` from first place to last.
void propagate(std::span<const Performance> teams,
               std::span<const std::span<const std::uint32_t>> chains,
               std::span<Correction> corrections);

}  // namespace teamskill::math
