#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "ratings/match.h"
#include "ratings/subgroups.h"
#include "sharding/short_text.h"

namespace teamskill {

// When a subgroup was last seen: one more than the count of matches before that epoch. Eviction
// goes by it alone, so it cannot depend on a hash, a player's number or `seq`.
using Stamp = std::uint64_t;

// The part of the subgroup tables that a reader may see.
struct SubgroupHorizon {
  Seq seq = std::numeric_limits<Seq>::max();
  Stamp established_floor = 1;
  std::uint64_t one_off_tail = 0;
  std::uint64_t one_off_head = 0;
};

inline std::uint64_t mix(std::uint64_t value) {
  return folded_product(value, 0x9E37'79B9'7F4A'7C15);
}

// Some of a team's members. Teams are in canonical order, so a subgroup's members come in the same
// order whichever team it is part of.
struct SubgroupKey {
  std::span<const PlayerNumber> team;
  MemberMask mask = whole_team;

  std::size_t size() const {
    if (mask == whole_team) return team.size();
    std::size_t count = 0;
    for (MemberMask rest = mask; rest != 0; rest &= rest - 1) ++count;
    return count;
  }

  // Visits the members' places in the team.
  template <typename Visit>
  void for_each_place(const Visit& visit) const {
    if (mask == whole_team) {
      for (std::size_t place = 0; place < team.size(); ++place) visit(place);
    } else {
      for (MemberMask rest = mask; rest != 0; rest &= rest - 1) visit(std::countr_zero(rest));
    }
  }

  std::uint64_t hash() const {
    std::uint64_t hash = 0x243F'6A88'85A3'08D3;
    for_each_place([&](std::size_t place) { hash = mix(hash ^ team[place]); });
    return hash;
  }

  bool equals(std::span<const PlayerNumber> members) const {
    std::size_t next = 0;
    bool same = true;
    for_each_place([&](std::size_t place) {
      same = same && next < members.size() && members[next] == team[place];
      ++next;
    });
    return same && next == members.size();
  }

  // The same subgroup as a mask over another team; 0 if that team lacks a member.
  MemberMask mask_within(std::span<const PlayerNumber> other) const {
    if (other.size() > pairs_team_max) return equals(other) ? whole_team : 0;
    MemberMask within = 0;
    bool all = true;
    for_each_place([&](std::size_t place) {
      const auto found = std::ranges::find(other, team[place]);
      all = all && found != other.end();
      within |= MemberMask{1} << (found - other.begin());
    });
    return all ? within : 0;
  }
};

// What a subgroup of this many players costs of a budget.
inline std::uint64_t subgroup_room(std::size_t members) {
  return (members + every_subset_team_max - 1) / every_subset_team_max;
}

// A team's pairs are the first of its subgroups. A team too large for pairs has only itself.
inline std::size_t leading_subgroups(std::size_t team_size) {
  return team_size <= pairs_team_max ? team_size * (team_size - 1) / 2 : 1;
}

}  // namespace teamskill
