// How each variant combines the ratings of players and subgroups into the skill of a team.
// Variances combine with the same weights as means, because the levels are estimates of one
// quantity from the same matches, not independent evidence.
#pragma once

#include <cstddef>
#include <optional>

#include "ratings/variants/lineup.h"
#include "ratings/variants/subgroup_start.h"
#include "ratings/variants/variant.h"

namespace teamskill {

template <typename Learner>
class TeamSkill {
 public:
  // `players` is the sum of the lineup's players.
  TeamSkill(const Learner& learner, const Variant& variant, const Lineup& lineup,
            const TeamSum& players)
      : learner_(learner), variant_(variant), lineup_(lineup), players_(players) {}

  Belief belief() const {
    const bool by_history =
        variant_.kind == Variant::Kind::allk_ev || variant_.kind == Variant::Kind::allk_ls;
    return by_history ? average_of_levels() : blend_of_levels();
  }

 private:
  // The paper's recursion treats all subsets alike, so it reduces to one over the levels.
  Belief blend_of_levels() const {
    Belief skill = {players_.mean, players_.variance};
    const SubgroupStart start(learner_, variant_, lineup_);
    lineup_.for_each_level([&](const Level& level) {
      const bool blended = variant_.kind == Variant::Kind::allk;
      if (!blended && level.end < lineup_.masks().size()) return;
      TeamSum sum;
      lineup_.for_each_subgroup(level, 1, [&](std::size_t index, double weight) {
        sum.add(lineup_.has_history(index) ? rated(level, index) : start.member(level, index),
                weight);
      });
      const std::optional<Belief> own = at_team_scale(sum);
      if (!own) return;
      const double share = blended ? variant_.own_share(level.size) : 1;
      skill = {share * own->mean + (1 - share) * skill.mean,
               share * own->variance + (1 - share) * skill.variance};
    });
    return skill;
  }

  Belief average_of_levels() const {
    const bool largest_only = variant_.kind == Variant::Kind::allk_ls;
    Belief total;
    double levels = 0;
    const auto count = [&](const std::optional<Belief>& level) {
      if (!level) return;
      total = {total.mean + level->mean, total.variance + level->variance};
      ++levels;
    };
    count(at_team_scale(largest_only ? players_without_partners() : players_));
    lineup_.for_each_level([&](const Level& level) {
      TeamSum sum;
      lineup_.for_each_subgroup(level, 1, [&](std::size_t index, double weight) {
        if (!lineup_.has_history(index) || (largest_only && is_inside_history(level, index)))
          return;
        sum.add(rated(level, index), weight);
      });
      count(at_team_scale(sum));
    });
    if (levels == 0) return {players_.mean, players_.variance};
    return {total.mean / levels, total.variance / levels};
  }

  Member rated(const Level& level, std::size_t index) const {
    return read_subgroup(learner_, lineup_.state(index), level, lineup_.time());
  }

  // With full weights, K / k times the members' average. Nothing if none of them played.
  std::optional<Belief> at_team_scale(const TeamSum& sum) const {
    if (sum.presence_square < presence_min) return std::nullopt;
    return Belief{sum.mean * (players_.presence / sum.presence),
                  sum.variance * (players_.presence_square / sum.presence_square)};
  }

  bool is_inside_history(const Level& level, std::size_t index) const {
    const MemberMask mask = lineup_.masks()[index];
    for (std::size_t larger = lineup_.masks().size(); larger-- > level.end;) {
      if (lineup_.has_history(larger) && (lineup_.masks()[larger] & mask) == mask) return true;
    }
    return false;
  }

  TeamSum players_without_partners() const {
    MemberMask partnered = 0;
    for (std::size_t index = 0; index < lineup_.masks().size(); ++index) {
      if (lineup_.has_history(index)) partnered |= lineup_.masks()[index];
    }
    if (partnered == 0) return players_;
    TeamSum sum;
    if (partnered == whole_team) return sum;
    for (std::size_t seat = 0; seat < lineup_.seats().size(); ++seat) {
      if ((partnered >> seat & 1U) != 0) continue;
      sum.add(read_player(learner_, lineup_.player(seat), lineup_.time()),
              lineup_.seat_weight(seat));
    }
    return sum;
  }

  const Learner& learner_;
  const Variant& variant_;
  const Lineup& lineup_;
  const TeamSum& players_;
};

}  // namespace teamskill
