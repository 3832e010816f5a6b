// Where a subgroup starts when it has no history.
#pragma once

#include <array>
#include <cstddef>

#include "ratings/variants/lineup.h"
#include "ratings/variants/variant.h"

namespace teamskill {

// Under open matchmaking nearly every subgroup is new, so this is a hot path.
template <typename Learner>
class SubgroupStart {
 public:
  SubgroupStart(const Learner& learner, const Variant& variant, const Lineup& lineup)
      : learner_(learner),
        lineup_(lineup),
        from_members_(variant.start_from_members),
        tabled_(from_members_ && lineup.seats().size() <= every_subset_team_max) {
    if (!tabled_) return;
    // Each subset is a smaller one plus its last player: one addition apiece.
    sums_[0] = {0, 0};
    for (std::size_t seat = 0; seat < lineup.seats().size(); ++seat) {
      const Belief last = player(seat);
      const std::size_t bit = std::size_t{1} << seat;
      for (std::size_t rest = 0; rest < bit; ++rest) {
        sums_[bit + rest] = {sums_[rest][0] + last.mean, sums_[rest][1] + last.variance};
      }
    }
  }

  Member member(const Level& level, std::size_t index) const {
    return {
        .belief = belief(level, index), .heads = level.heads(), .extra = learner_.first_extra()};
  }

 private:
  Belief player(std::size_t seat) const {
    return read_player(learner_, lineup_.player(seat), lineup_.time()).belief;
  }

  Belief belief(const Level& level, std::size_t index) const {
    if (tabled_) [[likely]] {
      const auto& [mean, variance] = sums_[lineup_.masks()[index]];
      return {mean, variance};
    }
    if (!from_members_) {
      return {level.heads() * learner_.mu, level.heads() * learner_.sigma * learner_.sigma};
    }
    Belief sum;
    lineup_.for_each_seat(index, [&](std::size_t seat) {
      const Belief part = player(seat);
      sum = {sum.mean + part.mean, sum.variance + part.variance};
    });
    return sum;
  }

  const Learner& learner_;
  const Lineup& lineup_;
  bool from_members_;
  bool tabled_;
  // By mask. Not `Belief`, whose constructor would clear the whole table for every team.
  std::array<std::array<double, 2>, std::size_t{1} << every_subset_team_max> sums_;
};

}  // namespace teamskill
