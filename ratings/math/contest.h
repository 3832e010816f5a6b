// A match reduced to what the kernels need: one Gaussian performance for each team.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace teamskill::math {

struct Performance {
  double mean = 0;
  double variance = 0;  // What is unknown about the team's skill.
  double noise = 0;     // The variance of one showing around that skill; above zero.
  // Two teams draw when their performances are within sqrt(a.margin_square + b.margin_square).
  double margin_square = 0;
  double rank = 0;  // Lower is better and equal is a tie.
};

// Any number of contests, one after another, so that the kernels can put one in each SIMD lane.
// No result depends on which other contests are there.
struct Contests {
  std::span<const Performance> teams;
  std::span<const std::uint32_t> sizes;  // How many teams each contest has: 2 or more.
};

struct ContestPlace {
  std::uint32_t contest;
  std::uint32_t first_team;
};

// Calls `visit(place, teams)` for each contest of three or more teams.
template <typename Visit>
void for_each_field(const Contests& contests, Visit visit) {
  ContestPlace place{};
  for (const std::uint32_t size : contests.sizes) {
    if (size > 2) visit(place, contests.teams.subspan(place.first_team, size));
    place = {.contest = place.contest + 1, .first_team = place.first_team + size};
  }
}

// What the result teaches about one team. A Gaussian term that enters the team's performance with
// weight w gains `w * variance * mean_step` in mean, and loses `(w * variance)^2 * variance_step`.
struct Correction {
  double mean_step = 0;
  double variance_step = 0;
};

// How the chance of winning grows with the lead, counted in deviations of the difference.
enum class Curve : std::uint8_t { normal, logistic };

// 1 for a win by `team`, 0.5 for a tie and 0 for a loss.
inline double score_against(const Performance& team, const Performance& opponent) {
  return 0.5 * (1 + int{team.rank < opponent.rank} - int{team.rank > opponent.rank});
}

}  // namespace teamskill::math
