// Learning from a contest as games between pairs of teams, as Elo and Glicko do.
#pragma once

#include <span>

#include "ratings/math/contest.h"

namespace teamskill::math {

struct PairingRule {
  Curve curve = Curve::logistic;
  bool weigh_by_certainty = false;
};

// Against one opponent, a team is expected to score E = curve(lead / d), where d^2 is the
// opponent's variance and twice its noise. Then
//   mean_step = g (score - E)        variance_step = g^2 E (1 - E)
// where g is 1, or by certainty pi / (d sqrt(3)), which is Glickman's q g(RD). Each step is
// averaged over the team's opponents, so a contest of n teams takes time n^2.
void pairing_corrections(const Contests& contests, PairingRule rule,
                         std::span<Correction> corrections);

}  // namespace teamskill::math
