// Any base learner under any variant. Each pass gathers a block's teams into contests, solves them
// together with SIMD, and scatters the answers. Only a learner's own file includes this.
#pragma once

#include <memory>
#include <utility>

#include "ratings/learners/draw_rate.h"
#include "ratings/registry.h"
#include "ratings/variants/lineup.h"
#include "ratings/variants/match_scale.h"
#include "ratings/variants/subgroup_start.h"
#include "ratings/variants/team_skill.h"
#include "ratings/variants/variant.h"
#include "ratings/variants/workspace.h"

namespace teamskill {

template <typename Learner>
class TeamModel final : public Model {
 public:
  TeamModel(const Learner& learner, Variant variant)
      : learner_(learner),
        variant_(std::move(variant)),
        traits_{.name = variant_.model_name,
                .revision = 1,
                .subgroups = variant_.subgroup_rule(),
                .player_extra_bytes = Learner::has_extra ? sizeof(double) : 0,
                .lesson_bytes = Learner::models_draws ? 0 : DrawRate::lesson_bytes} {}

  const ModelTraits& traits() const override { return traits_; }
  std::unique_ptr<Model> clone() const override { return std::make_unique<TeamModel>(*this); }

  std::vector<Parameter> parameters() const override {
    Learner learner = learner_;
    Variant variant = variant_;
    return describe_settings(join_settings(learner.settings(), variant.settings_in_use()));
  }

  void start(PlayerState& player) const override {
    write_player<Learner>(
        {.belief = {learner_.mu, learner_.sigma * learner_.sigma}, .extra = learner_.first_extra()},
        player);
  }

  Belief aged(const PlayerState& player, TimeMs at) const override {
    return read_player(learner_, player, at).belief;
  }

  void predict(const Block& block) const override {
    Workspace& space = Workspace::cleared();
    for (const std::uint32_t index : block.matches) {
      gather_expectations(block, block.list->matches[index], space);
    }
    math::contest_odds(space.contests(), learner_.odds_rule(), space.odds(), space.wins());
    scatter_odds(block, space);
  }

  void rate(const Block& block) const override {
    if (block.match_forecasts != nullptr) predict(block);
    // Subgroups go first, since a new one may start from its members as they were before.
    if (block.subgroups != nullptr) rate_subgroups(block);
    rate_players(block);
    if constexpr (!Learner::models_draws) DrawRate::write_lessons(block);
  }

  void learn(std::span<const std::byte> lessons) override { draw_rate_.learn(lessons); }
  void end_epoch() override { draw_rate_.end_epoch(); }
  std::string learned() const override {
    return Learner::models_draws ? std::string() : draw_rate_.learned();
  }
  Status restore(std::string_view learned) override { return draw_rate_.restore(learned); }

 private:
  [[gnu::flatten]] void gather_expectations(const Block& block, const Match& match,
                                            Workspace& space) const {
    const MatchScale scale(learner_, *block.list, match, Purpose::forecast);
    math::Performance* performance = space.add_contest(match.team_count);
    std::size_t index = match.first_team;
    for (const Team& team : block.list->teams_of(match)) {
      TeamSum sum = sum_players(learner_, block, team, match.time, Purpose::forecast);
      const double players_mean = sum.mean;
      if (block.subgroups != nullptr) {
        const Lineup lineup(block, match, index, Purpose::forecast);
        const Belief skill = TeamSkill(learner_, variant_, lineup, sum).belief();
        sum.mean = skill.mean;
        sum.variance = skill.variance;
      }
      *performance = scale.expected(sum, team);
      block.team_forecasts[index++] = {.strength = performance->mean,
                                       .chemistry = (sum.mean - players_mean) * scale.fill(team)};
      ++performance;
    }
  }

  void scatter_odds(const Block& block, Workspace& space) const {
    const math::Odds* odds = space.odds().data();
    const double* win = space.wins().data();
    const double observed_draws = Learner::models_draws ? 0 : draw_rate_.rate();
    for (const std::uint32_t index : block.matches) {
      const Match& match = block.list->matches[index];
      const double draws = match.team_count == 2 ? observed_draws : 0;
      block.match_forecasts[index] = {.quality = odds->quality,
                                      .draw_probability = odds->draw + draws,
                                      .first_outperforms = odds->first_outperforms};
      ++odds;
      for (std::size_t team = 0; team < match.team_count; ++team) {
        block.team_forecasts[match.first_team + team].win_probability = *win++ * (1 - draws);
      }
    }
  }

  [[gnu::flatten]] void rate_players(const Block& block) const {
    const Learner learner = learner_;  // A local cannot alias the ratings, so stays in registers.
    const MatchList& list = *block.list;
    Workspace& space = Workspace::cleared();
    for (const std::uint32_t index : block.matches) {
      const Match& match = list.matches[index];
      const MatchScale scale(learner, list, match);
      math::Performance* performance = space.add_contest(match.team_count);
      for (const Team& team : list.teams_of(match)) {
        *performance++ = scale.played(sum_players(learner, block, team, match.time), team);
      }
    }

    learner_.correct(space.contests(), space.corrections());

    const math::Correction* next = space.corrections().data();
    for (const std::uint32_t index : block.matches) {
      const Match& match = list.matches[index];
      for (const Team& team : list.teams_of(match)) {
        const math::Correction correction = *next++;
        PlayerState* const* player = block.players + team.first_seat;
        for (const Seat& seat : list.seats_of(team)) {
          Member member = read_player(learner, **player, match.time);
          learner.update(member, seat.weight, correction);
          write_player<Learner>(member, **player++);
        }
      }
    }
  }

  // The match is played once more at each level. A match's contests lie level after level.
  void rate_subgroups(const Block& block) const {
    Workspace& space = Workspace::cleared();
    for (const std::uint32_t index : block.matches) {
      gather_subgroups(block, block.list->matches[index], space);
    }
    learner_.correct(space.contests(), space.corrections());
    const math::Correction* corrections = space.corrections().data();
    for (const std::uint32_t index : block.matches) {
      corrections += scatter_subgroups(block, block.list->matches[index], corrections);
    }
  }

  // Also gives each new subgroup its start.
  [[gnu::flatten]] void gather_subgroups(const Block& block, const Match& match,
                                         Workspace& space) const {
    const Learner learner = learner_;
    const std::span<const Team> teams = block.list->teams_of(match);
    const MatchScale scale(learner, *block.list, match);
    const std::size_t smallest = smallest_team(teams);
    math::Performance* performances = nullptr;
    for (std::size_t team = 0; team < teams.size(); ++team) {
      const Lineup lineup(block, match, match.first_team + team);
      if (team == 0) performances = space.add_contests(lineup.level_count(), match.team_count);
      const SubgroupStart start(learner, variant_, lineup);
      std::size_t slot = team;
      lineup.for_each_level([&](const Level& level) {
        const double share = level_share(level, teams[team].size, smallest);
        TeamSum sum{.heads = share * level.heads() * static_cast<int>(level.end - level.begin)};
        lineup.for_each_subgroup(level, share, [&](std::size_t index, double weight) {
          SubgroupState& state = lineup.state(index);
          if (!lineup.has_history(index))
            write_subgroup<Learner>(start.member(level, index), state);
          sum.add(read_subgroup(learner, state, level, match.time), weight);
        });
        performances[slot] = scale.played(sum, teams[team]);
        slot += teams.size();
      });
    }
  }

  // Returns how many corrections the match had.
  [[gnu::flatten]] std::size_t scatter_subgroups(const Block& block, const Match& match,
                                                 const math::Correction* corrections) const {
    const Learner learner = learner_;
    const std::span<const Team> teams = block.list->teams_of(match);
    const std::size_t smallest = smallest_team(teams);
    std::size_t used = 0;
    for (std::size_t team = 0; team < teams.size(); ++team) {
      const Lineup lineup(block, match, match.first_team + team);
      std::size_t slot = team;
      lineup.for_each_level([&](const Level& level) {
        const double share = level_share(level, teams[team].size, smallest);
        const math::Correction correction = corrections[slot];
        lineup.for_each_subgroup(level, share, [&](std::size_t index, double weight) {
          Member member = read_subgroup(learner, lineup.state(index), level, match.time);
          learner.update(member, weight, correction);
          write_subgroup<Learner>(member, lineup.state(index));
        });
        slot += teams.size();
        ++used;
      });
    }
    return used;
  }

  Learner learner_;
  Variant variant_;
  ModelTraits traits_;
  DrawRate draw_rate_;
};

template <typename Learner>
ModelResult make_team_model(const ModelSpec& spec) {
  Result<Variant> variant = Variant::from(spec);
  TEAMSKILL_TRY(variant);
  Learner learner;
  if constexpr (requires { &Learner::use_paper_preset; }) {
    if (spec.preset == "paper") learner.use_paper_preset(spec);
  }
  TEAMSKILL_TRY(apply_settings(spec, join_settings(learner.settings(), variant->settings())));
  if constexpr (requires { &Learner::derive_constants; }) learner.derive_constants();
  return std::unique_ptr<Model>(std::make_unique<TeamModel<Learner>>(learner, *variant));
}

}  // namespace teamskill
