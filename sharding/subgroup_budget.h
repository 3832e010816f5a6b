#pragma once

#include <cstdint>

#include "ratings/match.h"

namespace teamskill {

// How many subgroups a ladder holds. One of more than six players counts once for every six.
struct SubgroupBudget {
  std::uint64_t established = 8'000'000;  // Declared parties, and subgroups seen again.
  std::uint64_t one_off = 8'000'000;      // Every subgroup of the latest teams that had a new one.

  bool operator==(const SubgroupBudget&) const = default;
};

struct ShareTotals {
  std::uint64_t held = 0;
  std::uint64_t evicted = 0;
  std::uint64_t reach_matches = 0;  // How many matches back the share is complete.
};

struct SubgroupTotals {
  ShareTotals established;
  ShareTotals one_off;
};

}  // namespace teamskill
