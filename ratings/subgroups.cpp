#include "ratings/subgroups.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace teamskill {
namespace {

constexpr Levels pairs_level = 1U << 2;
constexpr std::size_t level_sets = std::size_t{1} << (every_subset_team_max + 1);

// The levels from 2 up to `size`.
Levels levels_up_to(std::size_t size) { return static_cast<Levels>(((2U << size) - 1) & ~3U); }

Levels subset_levels(std::size_t team_size) {
  if (team_size <= every_subset_team_max) return levels_up_to(team_size);
  return team_size <= pairs_team_max ? pairs_level : 0;
}

std::vector<MemberMask> list_masks(std::size_t team_size, Levels levels) {
  const MemberMask everyone = (MemberMask{1} << team_size) - 1;
  std::vector<MemberMask> masks;
  for (std::size_t size = 2; size <= every_subset_team_max; ++size) {
    if ((levels & subset_levels(team_size) & (1U << size)) == 0) continue;
    // Gosper's step gives the next larger mask with as many bits.
    for (MemberMask mask = (MemberMask{1} << size) - 1; mask <= everyone;) {
      masks.push_back(mask);
      const MemberMask carried = mask + (mask & -mask);
      mask = carried | ((mask ^ carried) >> (std::countr_zero(mask) + 2));
    }
  }
  const bool covered = !masks.empty() && masks.back() == everyone;
  if ((levels & whole_team_level) != 0 && team_size > 2 && !covered) masks.push_back(everyone);
  return masks;
}

using MaskTable = std::array<std::array<std::vector<MemberMask>, level_sets>, pairs_team_max + 1>;

MaskTable list_all_masks() {
  MaskTable table;
  for (std::size_t size = 2; size <= pairs_team_max; ++size) {
    for (std::size_t levels = 0; levels < level_sets; ++levels) {
      if ((levels & ~std::size_t{subset_levels(size)} & ~std::size_t{whole_team_level}) != 0)
        continue;
      table[size][levels] = list_masks(size, static_cast<Levels>(levels));
    }
  }
  return table;
}

}  // namespace

Levels rated_levels(const SubgroupRule& rule, std::span<const Team> teams,
                    const Team& team) noexcept {
  if (rule.kind == SubgroupRule::Kind::none) return 0;
  if (rule.kind == SubgroupRule::Kind::pairs_and_lineup) {
    return (subset_levels(team.size) & pairs_level) | (team.size > 2 ? whole_team_level : 0);
  }
  Levels levels = levels_up_to(std::min(rule.size_max, every_subset_team_max));
  if (team.size > every_subset_team_max && team.size <= rule.size_max) levels |= whole_team_level;
  for (const Team& other : teams) {
    levels &= subset_levels(other.size) | (other.size == team.size ? whole_team_level : 0);
    if (levels == 0) break;
  }
  return levels;
}

std::span<const MemberMask> subgroup_masks(std::size_t team_size, Levels levels) noexcept {
  static const MaskTable table = list_all_masks();
  if (team_size <= pairs_team_max) return table[team_size][levels % level_sets];
  return {&whole_team, (levels & whole_team_level) != 0 ? 1U : 0U};
}

}  // namespace teamskill
