// Which subsets of a team have a rating of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ratings/match.h"

namespace teamskill {

inline constexpr std::size_t every_subset_team_max = 6;
inline constexpr std::size_t pairs_team_max = 16;

// Bit i is the team's seat i. A team too large for the bits has one subgroup: `whole_team`.
using MemberMask = std::uint32_t;
inline constexpr MemberMask whole_team = 0xFFFF'FFFF;

// Bit k, for k from 2 to 6, is the subgroups of k players. Bit 0 is a whole team of 3 or more,
// where no other bit already covers it.
using Levels = std::uint8_t;
inline constexpr Levels whole_team_level = 1;

// What a model asks the engine to keep.
struct SubgroupRule {
  enum class Kind : std::uint8_t {
    none,
    shared_levels,     // Each size up to `size_max` that every team in the match has.
    pairs_and_lineup,  // A team's pairs and the team itself, whatever its opponents have.
  };
  Kind kind = Kind::none;
  std::size_t size_max = match_players_max;
};

// The levels rated for `team`, one of `teams`.
[[nodiscard]] Levels rated_levels(const SubgroupRule& rule, std::span<const Team> teams,
                                  const Team& team) noexcept;

// A team's subgroups at those levels, by size and then by mask. The span lives for ever.
[[nodiscard]] std::span<const MemberMask> subgroup_masks(std::size_t team_size,
                                                         Levels levels) noexcept;

}  // namespace teamskill
