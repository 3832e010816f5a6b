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

// Turns a double's bits into a number that sorts as it does, and back.
std::int64_t in_signed_order(std::int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

void sort_by_rating(std::span<RankedPlayer> standings) {
  if (standings.empty()) return;
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const auto keyed = std::make_unique_for_overwrite<hwy::K64V64[]>(standings.size());
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const auto bits = std::bit_cast<std::int64_t>(double{standings[i].rating});
    keyed[i].key = static_cast<std::uint64_t>(in_signed_order(bits)) ^ sign;
    keyed[i].value = standings[i].player;
  }
  give_way();
  hwy::Sorter()(keyed.get(), standings.size(), hwy::SortDescending());
  give_way();
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const std::int64_t bits = in_signed_order(static_cast<std::int64_t>(keyed[i].key ^ sign));
    standings[i] = {std::bit_cast<double>(bits), static_cast<PlayerNumber>(keyed[i].value)};
  }
}

}  // namespace

void sort_standings(std::span<RankedPlayer> standings, const Roster& roster) {
  sort_by_rating(standings);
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
