#include "sharding/leaderboard.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <string>
#include <utility>

namespace teamskill {

void sort_standings(std::span<RankedPlayer> standings, const Roster& roster) {
  boost::sort::pdqsort_branchless(
      standings.begin(), standings.end(),
      [](RankedPlayer a, RankedPlayer b) { return a.rating > b.rating; });
  std::vector<std::pair<std::string, PlayerNumber>> tied;
  for (std::size_t first = 0, end = 1; first < standings.size(); first = end++) {
    while (end < standings.size() && standings[end].rating == standings[first].rating) ++end;
    if (end - first == 1) continue;
    const auto run = standings.subspan(first, end - first);
    tied.clear();
    for (const RankedPlayer standing : run) {
      tied.emplace_back(roster.name(standing.player), standing.player);
    }
    std::ranges::sort(tied);
    for (std::size_t i = 0; i < run.size(); ++i) run[i].player = tied[i].second;
  }
}

void merge_standings(std::span<const RankedPlayer> old, const PlayerSet& changed,
                     std::span<const RankedPlayer> changes, const Roster& roster,
                     std::vector<RankedPlayer>& merged) {
  const std::size_t room = old.size() + changes.size();
  if (merged.capacity() < room) {
    merged = std::vector<RankedPlayer>();
    merged.reserve(room + room / 2);
  }
  merged.resize(room);

  RankedPlayer* out = merged.data();
  const RankedPlayer* next = old.data();
  const RankedPlayer* const end = old.data() + old.size();
  // Always written and only sometimes kept, because a branch here would be unpredictable.
  const auto carry_over = [&] {
    *out = *next;
    out += changed.contains(next->player) ? 0 : 1;
    ++next;
  };
  for (const RankedPlayer change : changes) {
    while (next != end && next->rating > change.rating) carry_over();
    if (next != end && next->rating == change.rating) {
      std::size_t ahead =
          count_ahead({next, end}, change.rating, roster.name(change.player), roster);
      for (; ahead > 0; --ahead) carry_over();
    }
    *out++ = change;
  }
  while (next != end) carry_over();
  merged.resize(out - merged.data());
}

std::size_t count_ahead(std::span<const RankedPlayer> standings, double rating,
                        std::string_view name, const Roster& roster) {
  const auto is_ahead = [&](RankedPlayer other) {
    return other.rating != rating ? other.rating > rating : roster.name(other.player) < name;
  };
  return std::ranges::partition_point(standings, is_ahead) - standings.begin();
}

}  // namespace teamskill
