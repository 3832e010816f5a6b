// One team in one match, seen as members: its players, or its subgroups of one size.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "ratings/learners/learner.h"
#include "ratings/model.h"

namespace teamskill {

// A team's subgroups of one size, as a range of its masks.
struct Level {
  std::size_t size = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  double heads() const { return static_cast<int>(size); }
};

// C(n, k), for the teams that have subgroups smaller than themselves.
inline constexpr auto binomials = [] {
  std::array<std::array<std::uint16_t, every_subset_team_max + 1>, pairs_team_max + 1> table{};
  for (std::size_t n = 0; n < table.size(); ++n) {
    table[n][0] = 1;
    for (std::size_t k = 1; n > 0 && k < table[n].size(); ++k) {
      table[n][k] = static_cast<std::uint16_t>(table[n - 1][k - 1] + table[n - 1][k]);
    }
  }
  return table;
}();

// A quitter's weight stands only on a winning side, so it would tell a forecast the result. A
// forecast therefore counts every quitter in full.
enum class Purpose : std::uint8_t { update, forecast };

inline double weight_of(const Seat& seat, Purpose purpose) {
  return purpose == Purpose::forecast && seat.quit ? 1 : seat.weight;
}

template <typename Learner>
Member read_player(const Learner& learner, const PlayerState& player, TimeMs at) {
  Member member{.belief = player.belief};
  if constexpr (Learner::has_extra) member.extra = player.extra<double>();
  learner.age(member, idle_ms(player.last_played, at));
  return member;
}

template <typename Learner>
void write_player(const Member& member, PlayerState& player) {
  player.belief = member.belief;
  if constexpr (Learner::has_extra) player.extra<double>() = member.extra;
}

template <typename Learner>
Member read_subgroup(const Learner& learner, const SubgroupState& subgroup, const Level& level,
                     TimeMs at) {
  Member member{.belief = subgroup.belief, .heads = level.heads(), .extra = subgroup.extra};
  learner.age(member, idle_ms(subgroup.last_played, at));
  return member;
}

template <typename Learner>
void write_subgroup(const Member& member, SubgroupState& subgroup) {
  subgroup.belief = member.belief;
  if constexpr (Learner::has_extra) subgroup.extra = static_cast<float>(member.extra);
}

template <typename Learner>
TeamSum sum_players(const Learner& learner, const Block& block, const Team& team, TimeMs at,
                    Purpose purpose = Purpose::update) {
  TeamSum sum{.heads = static_cast<double>(team.size)};
  PlayerState* const* player = block.players + team.first_seat;
  for (const Seat& seat : block.list->seats_of(team)) {
    sum.add(read_player(learner, **player++, at), weight_of(seat, purpose));
  }
  return sum;
}

// A team with its subgroups. It views the block, and lives no longer.
class Lineup {
 public:
  Lineup(const Block& block, const Match& match, std::size_t team_index,
         Purpose purpose = Purpose::update)
      : seats_(block.list->seats_of(block.list->teams[team_index])),
        players_(block.players + block.list->teams[team_index].first_seat),
        subgroups_(block.subgroups[team_index]),
        time_(match.time),
        purpose_(purpose) {
    for (const Seat& seat : seats_) full_play_ &= weight_of(seat, purpose) == 1;
  }

  std::span<const Seat> seats() const { return seats_; }
  double seat_weight(std::size_t seat) const { return weight_of(seats_[seat], purpose_); }
  const PlayerState& player(std::size_t seat) const { return *players_[seat]; }
  std::span<const MemberMask> masks() const { return subgroups_.masks; }
  SubgroupState& state(std::size_t index) const { return subgroups_.states[index]; }
  bool has_history(std::size_t index) const { return state(index).matches > 0; }
  TimeMs time() const { return time_; }

  // From the smallest size up. The sizes rise by one, but for a large team's last: itself.
  template <typename Visit>
  void for_each_level(Visit visit) const {
    for (Level level{.size = 2}; level.begin < masks().size(); ++level.size) {
      const bool whole = level.begin + 1 == masks().size();
      if (whole) level.size = seats_.size();
      level.end = level.begin + (whole ? 1 : binomials[seats_.size()][level.size]);
      visit(level);
      level.begin = level.end;
    }
  }

  std::size_t level_count() const {
    std::size_t count = 0;
    for_each_level([&](const Level& /*level*/) { ++count; });
    return count;
  }

  // Calls `visit(index, weight)`. The weight is `share` times the average of the members', so that
  // every level has the same ratio between teams.
  template <typename Visit>
  void for_each_subgroup(const Level& level, double share, Visit visit) const {
    if (full_play_ && share == 1) [[likely]] {
      // A constant, so that the multiplications compile away.
      for (std::size_t index = level.begin; index < level.end; ++index) visit(index, 1.0);
      return;
    }
    for (std::size_t index = level.begin; index < level.end; ++index) {
      double total = 0;
      for_each_seat(index, [&](std::size_t seat) { total += seat_weight(seat); });
      visit(index, share * (total / level.heads()));
    }
  }

  template <typename Visit>
  void for_each_seat(std::size_t index, Visit visit) const {
    MemberMask mask = masks()[index];
    if (mask == whole_team) {
      for (std::size_t seat = 0; seat < seats_.size(); ++seat) visit(seat);
      return;
    }
    for (; mask != 0; mask &= mask - 1) visit(static_cast<std::size_t>(std::countr_zero(mask)));
  }

 private:
  std::span<const Seat> seats_;
  PlayerState* const* players_;
  TeamSubgroups subgroups_;
  TimeMs time_;
  Purpose purpose_;
  bool full_play_ = true;
};

}  // namespace teamskill
