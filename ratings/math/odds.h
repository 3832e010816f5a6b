// Who will win, from Gaussian performances. Nothing here reads a rank.
#pragma once

#include <span>

#include "ratings/math/contest.h"

namespace teamskill::math {

enum class Quality : std::uint8_t {
  draw_density,  // TrueSkill's: how likely an exact tie is, relative to known and equal skills.
  closeness,     // 4p(1 - p), for the favourite's chance against the runner-up.
};

struct OddsRule {
  Curve curve = Curve::normal;
  Quality quality = Quality::draw_density;
};

struct Odds {
  double quality = 0;
  double draw = 0;                 // 0 with more than two teams.
  double first_outperforms = 0.5;  // With no draw margin; 0.5 with more than two teams.
};

// Writes `odds` for each contest and `wins` for each team. With two teams the wins and the draw add
// to 1; with more, the wins are the chances of the best performance, and add to 1 alone. Takes
// time linear in the teams, and allocates only to grow the calling thread's scratch space.
void contest_odds(const Contests& contests, OddsRule rule, std::span<Odds> odds,
                  std::span<double> wins);

}  // namespace teamskill::math
