// One match as the model expects it to go: each team's performance as a sum of terms. Setting it
// up reads no result and writes no state; it looks at a quit only to undo its effect on a weight.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ratings/chemistry/knowledge.h"
#include "ratings/chemistry/player_memory.h"
#include "ratings/model.h"

namespace teamskill::chemistry {

// A player at the start of the match.
struct Entrant {
  double weight = 1;     // The match's largest is 1.
  double published = 0;  // The published mean, on the inner scale.
  double skill = 0;
  double variance = 0;
  double form = 0;
  double recent_matches = 0;
  std::uint32_t experience = 0;
  std::uint32_t slot = 0;  // Where `mode` is or will be stored.
  ModeSlot mode;
  SkillSlopes skill_slopes;
  VarianceSlopes variance_slopes;
};

// A team at the start of the match.
struct Squad {
  std::size_t first = 0;  // Its first entrant.
  std::size_t size = 0;
  double total_weight = 0;
  double mean = 0;
  double variance = 0;     // Of `mean`.
  double noise = 0;        // Of one performance around it.
  double skill = 0;        // The players' skills' part of `mean`.
  double practice = 0;     // That of their recent matches and their share of this mode.
  double chemistry = 0;    // The subgroups' part of `mean`.
  double quit_risk = 0;    // The quits to expect; not yet in `mean`.
  double familiarity = 0;  // From 0 for strangers to 1.
  LabelNumber side = 0;
  TeamSubgroups subgroups;
  AllSlopes mean_slopes;
  AllSlopes variance_slopes;  // Of `variance + noise`.
};

// How a subgroup's synergy enters its team's performance.
struct SynergyTerm {
  weight::Index spread;
  double prior_variance;
  double weight;
};

// Lives in the thread's scratch space, so a thread has one at a time.
class Field {
 public:
  Field(const Config& settings, const Knowledge& known, const Block& matches);

  void set_up(const Match& match);

  std::span<const Entrant> entrants_of(const Squad& squad) const {
    return entrants.subspan(squad.first, squad.size);
  }

  // With the cost of the quits to expect.
  double forecast_mean(const Squad& squad) const {
    return squad.mean - weights[weight::quit_habit] * squad.quit_risk;
  }

  // Calls `visit(state, term)` for each of a team's pairs and for its line-up.
  template <typename Visit>
  void for_each_subgroup(const Squad& squad, Visit visit) const;

  const Config& config;
  const Knowledge& knowledge;
  const Weights& weights;
  const Block& block;
  const double per_point;  // Inner units in one published point.
  const bool wide;         // For `run_compiled_for`.

  std::span<const Team> teams;
  std::span<const Seat> seats;
  PlayerState* const* players = nullptr;  // By seat, as are `entrants`.
  std::span<Entrant> entrants;
  std::span<Squad> squads;
  TimeMs time = no_time;
  LabelNumber mode_number = 0;
  bool rates_mode = false;
  const ModeKnowledge* mode = nullptr;
  double side_scale = 1;  // What a unit of side advantage adds to a team of this size.

 private:
  void add_all_terms(const Match& match);
  void enter(const PlayerState& player, Entrant& entrant) const;
  void weigh_seats();
  void pull_towards_company();
  void add_players(Squad& squad) const;
  void add_head_counts(double mean_weight);
  void add_parties(Squad& squad) const;
  void add_subgroups(Squad& squad) const;
  void add_feature(Squad& squad, weight::Index index, double amount) const {
    squad.mean += weights[index] * amount;
    squad.mean_slopes.add(index, amount);
  }
};

template <typename Visit>
void Field::for_each_subgroup(const Squad& squad, Visit visit) const {
  const std::span<const MemberMask> masks = squad.subgroups.masks;
  if (masks.empty()) return;
  const auto size = static_cast<double>(squad.size);
  const std::size_t pairs = masks.size() - (squad.size > 2 ? 1 : 0);
  // A team's pairs together get a variance in proportion to its size, as its players do.
  const double pair_variance = weights[weight::pair_spread] * 2 / (size - 1);
  const std::span<const Entrant> members = entrants_of(squad);
  const bool all_in_full = squad.total_weight == size;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const double together = all_in_full ? 1
                                        : members[std::countr_zero(masks[pair])].weight *
                                              members[std::bit_width(masks[pair]) - 1].weight;
    visit(squad.subgroups.states[pair], SynergyTerm{weight::pair_spread, pair_variance, together});
  }
  if (pairs < masks.size()) {
    visit(squad.subgroups.states[pairs],
          SynergyTerm{weight::lineup_spread, weights[weight::lineup_spread] * size,
                      squad.total_weight / size});
  }
}

// A published variance after idle time. It never grows past a newcomer's.
[[nodiscard]] double aged_variance(const Config& config, const Weights& weights,
                                   const PlayerState& player, TimeMs at) noexcept;

}  // namespace teamskill::chemistry
