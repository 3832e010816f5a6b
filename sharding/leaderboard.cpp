#include "sharding/leaderboard.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <utility>

#include "sharding/turns.h"

namespace teamskill {
namespace {

constexpr std::ptrdiff_t steps_between_pauses = 16'384;
constexpr std::size_t rows_ahead = 64;

// A number that sorts as the double does.
std::uint64_t in_unsigned_order(double value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Not -0.
  return bits >= sign ? ~bits : bits | sign;
}

// Among equal ratings it reads each name once.
void sort_ties(std::span<RankedPlayer> ties, const Roster& roster) {
  std::vector<std::pair<std::string, PlayerNumber>> named;
  named.reserve(ties.size());
  for (const RankedPlayer tie : ties) named.emplace_back(roster.name(tie.player), tie.player);
  std::ranges::sort(named);
  for (std::size_t i = 0; i < ties.size(); ++i) ties[i].player = named[i].second;
}

void sort_neighbours(std::span<RankedPlayer> standings, const Roster& roster) {
  std::ranges::sort(standings, [](RankedPlayer a, RankedPlayer b) { return a.rating > b.rating; });
  for (std::size_t first = 0, end = 1; first < standings.size(); first = end++) {
    while (end < standings.size() && standings[end].rating == standings[first].rating) ++end;
    if (end - first > 1) sort_ties(standings.subspan(first, end - first), roster);
  }
}

}  // namespace

// Single words sort over twice as fast as pairs, so a rating's last bits give way to its position.
// The few that then look equal are sorted again.
void sort_standings(std::span<RankedPlayer> standings, const Roster& roster) {
  const std::size_t size = standings.size();
  const std::uint64_t position_mask = std::bit_ceil(size) - 1;
  const auto keys = std::make_unique_for_overwrite<std::uint64_t[]>(size);
  const auto unsorted = std::make_unique_for_overwrite<RankedPlayer[]>(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (i % steps_between_pauses == 0) give_way();
    unsorted[i] = standings[i];
    keys[i] = (in_unsigned_order(standings[i].rating) & ~position_mask) | i;
  }
  hwy::Sorter()(keys.get(), size, hwy::SortDescending());
  for (std::size_t i = 0; i < size; ++i) {
    if (i % steps_between_pauses == 0) give_way();
    __builtin_prefetch(&unsorted[keys[std::min(i + rows_ahead, size - 1)] & position_mask]);
    standings[i] = unsorted[keys[i] & position_mask];
  }
  for (std::size_t first = 0, end = 1; first < size; first = end++) {
    while (end < size && (keys[end] ^ keys[first]) <= position_mask) ++end;
    if (end - first > 1) sort_neighbours(standings.subspan(first, end - first), roster);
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
  const RankedPlayer* pause = next;
  for (const RankedPlayer change : changes) {
    if (next - pause > steps_between_pauses) {
      give_way();
      pause = next;
    }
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
