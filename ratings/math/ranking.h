// Learning from a finishing order, as in TrueSkill (Herbrich, Minka and Graepel, 2006): the closed
// form for two teams, and expectation propagation along the order for more.
#pragma once

#include <span>

#include "ratings/math/contest.h"

namespace teamskill::math {

enum class Ties : std::uint8_t {
  // Tied teams are ordered by their priors, and those with equal priors share one correction.
  fair,
  // The published algorithm, whose result depends on the order in which tied teams are listed.
  as_listed,
};

// Writes one correction for each team; teams may be listed in any order. Takes time n log n in the
// teams of a contest, and allocates only to grow the calling thread's scratch space.
void rank_corrections(const Contests& contests, std::span<Correction> corrections,
                      Ties ties = Ties::fair);

}  // namespace teamskill::math
