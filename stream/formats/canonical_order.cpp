#include "stream/formats/canonical_order.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

#include "sharding/short_text.h"

namespace teamskill {
namespace {

template <typename Item>
void make_room(std::vector<Item>& items, std::size_t size) {
  if (items.size() < size) [[unlikely]]
    items.resize(size);
}

// Places each of a few keys by counting those before it, which leaves the processor no branch to
// guess wrong. False if two keys are equal.
template <std::size_t Count, typename Key>
[[gnu::always_inline]] inline bool order_by_counting(std::span<const Key, Count> keys,
                                                     std::uint32_t* order) {
  const std::size_t count = keys.size();
  unsigned taken = 0;
#pragma GCC unroll 5
  for (std::size_t i = 0; i < count; ++i) {
    unsigned place = 0;
#pragma GCC unroll 5
    for (std::size_t other = 0; other < count; ++other) place += keys[other] < keys[i];
    order[place] = static_cast<std::uint32_t>(i);
    taken |= 1U << place;
  }
  return taken + 1 == 1U << count;
}

template <typename Key>
[[gnu::always_inline]] inline bool order_quickly(std::span<const Key> keys, std::uint32_t* order) {
  switch (keys.size()) {
    case 1:
      return order_by_counting(keys.template first<1>(), order);
    case 2:
      return order_by_counting(keys.template first<2>(), order);
    case 4:
      return order_by_counting(keys.template first<4>(), order);
    case 5:
      return order_by_counting(keys.template first<5>(), order);
    default:
      return keys.size() <= 16 && order_by_counting(keys, order);
  }
}

template <typename Key, typename TieBreak>
[[gnu::noinline]] void order_slowly(std::span<const Key> keys, std::uint32_t* order,
                                    const TieBreak& comes_first) {
  std::iota(order, order + keys.size(), 0);
  std::sort(order, order + keys.size(), [&](std::uint32_t a, std::uint32_t b) {
    return keys[a] != keys[b] ? keys[a] < keys[b] : comes_first(a, b);
  });
}

// Writes the positions of `keys` to `order`, least first.
template <typename Key, typename TieBreak>
[[gnu::always_inline]] inline void find_order(std::span<const Key> keys, std::uint32_t* order,
                                              const TieBreak& comes_first) {
  if (!order_quickly(keys, order)) [[unlikely]]
    order_slowly(keys, order, comes_first);
}

// Only anonymous players can share an id. All else about them then decides.
bool player_comes_first(const MatchDraft& draft, const PlayerDraft& a, const PlayerDraft& b) {
  if (const int order = a.id.compare(b.id); order != 0) return order < 0;
  const auto key = [](const PlayerDraft& p) { return std::tie(p.weight, p.quit, p.party); };
  if (key(a) != key(b)) return key(a) < key(b);
  const std::span<const StatDraft> stats = draft.stats;
  return std::ranges::lexicographical_compare(stats.subspan(a.first_stat, a.stat_count),
                                              stats.subspan(b.first_stat, b.stat_count),
                                              std::less<>());
}

}  // namespace

void CanonicalOrder::group(MatchDraft& draft) {
  team_count_ = draft.teams.size();
  make_room(starts_, team_count_ + 1);
  std::uint32_t* const starts = starts_.data();
  std::uint32_t position = 0;
  auto player = draft.players.cbegin();
  for (std::size_t team = 0; team < team_count_; ++team) {
    starts[team] = position;
    for (; player != draft.players.cend() && player->team == team; ++player) ++position;
  }
  starts[team_count_] = position;
  if (player != draft.players.cend()) regroup(draft);
}

// A counting sort.
void CanonicalOrder::regroup(MatchDraft& draft) {
  const std::span<std::uint32_t> bounds(starts_.data(), team_count_ + 1);
  std::ranges::fill(bounds, 0);
  for (const PlayerDraft& player : draft.players) ++bounds[player.team];
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  regrouped_.resize(draft.players.size());
  for (auto player = draft.players.crbegin(); player != draft.players.crend(); ++player) {
    regrouped_[--bounds[player->team]] = *player;
  }
  draft.players.swap(regrouped_);
}

void CanonicalOrder::sort(const MatchDraft& draft) {
  make_room(player_heads_, draft.players.size());
  make_room(player_order_, draft.players.size());
  make_room(team_heads_, team_count_);
  make_room(team_order_, team_count_);
  TextHead* head = player_heads_.data();
  for (const PlayerDraft& player : draft.players) *head++ = head_of(player.id);
  for (std::size_t team = 0; team < team_count_; ++team) {
    const std::uint32_t first = starts_[team];
    find_order<TextHead>({&player_heads_[first], team_size(team)}, &player_order_[first],
                         [&](std::uint32_t a, std::uint32_t b) {
                           return player_comes_first(draft, draft.players[first + a],
                                                     draft.players[first + b]);
                         });
    team_heads_[team] = player_heads_[first + player_order_[first]];
  }
  find_order<TextHead>(
      {team_heads_.data(), team_count_}, team_order_.data(),
      [&](std::uint32_t a, std::uint32_t b) { return team_comes_first(draft, a, b); });
}

bool CanonicalOrder::team_comes_first(const MatchDraft& draft, std::uint32_t first,
                                      std::uint32_t second) const {
  const auto players_come_first = [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(
        players(a), players(b),
        [&](const PlayerDraft& x, const PlayerDraft& y) { return player_comes_first(draft, x, y); },
        [&](std::uint32_t listed) -> const PlayerDraft& {
          return draft.players[starts_[a] + listed];
        },
        [&](std::uint32_t listed) -> const PlayerDraft& {
          return draft.players[starts_[b] + listed];
        });
  };
  if (players_come_first(first, second)) return true;
  if (players_come_first(second, first)) return false;
  const auto key = [](const TeamDraft& team) { return std::tie(team.rank, team.side, team.score); };
  return key(draft.teams[first]) < key(draft.teams[second]);
}

}  // namespace teamskill
