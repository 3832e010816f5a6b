// Parties placed in teams, and the exchanges that would even the teams out. It takes a team to be
// the sum of its players, which is quick, and good enough to say what is worth a real prediction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ratings/matchmaking/matchup.h"

namespace teamskill {

using Seating = std::vector<std::vector<std::uint32_t>>;  // By team, positions among the parties.

class Arrangement {
 public:
  // Borrows both. `strengths` is by entrant.
  Arrangement(std::span<const Party> parties, std::span<const double> strengths)
      : parties_(parties), strengths_(strengths) {}

  // Exchanges players for as long as that helps. No team changes size.
  void even_out(Seating& seating) const;

  // The `count` most promising seatings that are one exchange away. `forecasts` is by team; if it
  // is given, its strengths are trusted over the sums.
  std::vector<Seating> neighbours(const Seating& seating, std::size_t count,
                                  std::span<const TeamForecast> forecasts = {}) const;

  // Each team's players in rising order, and the teams by their first.
  Matchup matchup(Seating& seating) const;
  double strength(std::uint32_t party) const;

 private:
  // A party, or enough lone players to change places with one.
  struct Bundle {
    std::size_t first = 0;  // Its parties are adjacent in the team.
    std::size_t parties = 0;
    std::size_t players = 0;
    double strength = 0;
  };
  struct Side {
    std::vector<Bundle> bundles;
    double strength = 0;
  };
  struct Exchange {
    double gain = 0;  // Half of the fall in the sum of the teams' squared strengths.
    std::size_t team_a = 0;
    std::size_t team_b = 0;
    Bundle from_a;
    Bundle from_b;
  };

  Side side(std::vector<std::uint32_t>& team, std::size_t party_size_max) const;
  std::vector<Side> sides(Seating& seating) const;
  std::size_t party_size_max(const Seating& seating) const;
  template <typename Visit>
  static void for_each_exchange(std::span<const Side> sides, std::size_t a, std::size_t b,
                                const Visit& visit);
  static void apply(const Exchange& exchange, Seating& seating);

  std::span<const Party> parties_;
  std::span<const double> strengths_;
};

}  // namespace teamskill
