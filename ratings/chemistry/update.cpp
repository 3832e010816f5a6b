#include "ratings/chemistry/update.h"

#include <algorithm>
#include <cmath>

#include "ratings/chemistry/evidence.h"
#include "ratings/chemistry/scratch.h"
#include "ratings/chemistry/statistics.h"
#include "ratings/chemistry/wide.h"

namespace teamskill::chemistry {
namespace {

// The share of what is known about a synergy or a mode that lapses with each of its matches.
constexpr double offset_lapse = 0.003;
// Team-mates' errors come to cancel, so a settled team's total is known better than the sum of its
// players' variances says. Each familiar team-mate adds this share to a match's information.
constexpr double shared_information = 0.6;
// A habit of quitting is judged over about this many matches.
constexpr Range quit_memory{8, 50};
// A winner gains at least this share of what the bare result is worth, and a loser loses it.
constexpr double least_move_share = 0.25;
constexpr double slope_max = 100;

double doubt_after(double doubt, double prior_variance, double information) {
  const double left = doubt / (1 + doubt * prior_variance * information);
  return left + offset_lapse * (1 - left);
}

// A team's players whose statistics are known, on average.
struct Peers {
  double skill = 0;
  SkillSlopes slopes;
};

class TeamUpdate {
 public:
  // `direction` is 1 for a team that only won, -1 for one that only lost, and otherwise 0.
  TeamUpdate(const Field& field, const Squad& squad, const Evidence& evidence,
             std::span<const Showing> showings, double direction)
      : field_(field),
        weights_(field.weights),
        squad_(squad),
        evidence_(evidence),
        showings_(evidence.showing_count > 1 ? showings : std::span<const Showing>{}),
        direction_(direction),
        sharing_(1 + shared_information * squad.familiarity * static_cast<double>(squad.size - 1)) {
    if (evidence.step > evidence.unexcused_step) find_quitters_parties();
    if (showings_.empty()) return;
    const double share = 1 / evidence.showing_count;
    for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
      if (!showings_[seat].known) continue;
      const Entrant& entrant = field.entrants[seat];
      peers_.skill += share * (entrant.skill + entrant.mode.offset());
      peers_.slopes.add(entrant.skill_slopes, share);
    }
  }

  void update_subgroups() const {
    const double sigma = field_.config.sigma;
    field_.for_each_subgroup(squad_, [&](SubgroupState& state, const SynergyTerm& term) {
      const double doubt = 1 - state.extra;
      const double left = doubt_after(doubt, term.prior_variance,
                                      term.weight * term.weight * evidence_.information);
      state.belief.mean += sigma * term.weight * term.prior_variance * doubt * evidence_.step;
      state.belief.variance = sigma * sigma * term.prior_variance * left;
      state.extra = static_cast<float>(1 - left);
    });
  }

  void update_player(std::size_t seat, Lesson& lesson) const {
    const Entrant& entrant = field_.entrants[seat];
    PlayerState& player = *field_.players[seat];
    auto& memory = player.extra<PlayerMemory>();
    const Config& config = field_.config;
    if (entrant.weight == 0) {
      player.belief.variance = aged_variance(config, weights_, player, field_.time);
      return;
    }

    const bool quit = field_.seats[seat].quit;
    Move move = player_move(seat);
    const double skill = entrant.skill + entrant.variance * move.step;
    const double mode_gain = field_.rates_mode ? update_mode(entrant, move, memory) : 0;
    const double published = entrant.published;
    const double gain =
        published_gain(seat, skill - field_.knowledge.anchor - published, mode_gain);
    if (field_.seats[seat].player != anonymous_player) {
      lesson.skill_gained += static_cast<float>(skill - published - memory.unpublished);
      lesson.entrants += memory.experience == 0 ? 1 : 0;
    }
    player.belief.mean += config.sigma * gain;
    memory.unpublished = static_cast<float>(skill - (published + gain));

    // Slopes that have run away say nothing; this is also false for NaN.
    if (!(move.slopes.dot(move.slopes) < slope_max * slope_max)) move.slopes = {};
    memory.skill_slopes.pack(move.slopes);
    memory.slopes_by_weights = memory.skill_slopes.unpack().dot(field_.knowledge.fitted);
    update_variance(entrant, move, player);

    memory.form = static_cast<float>(entrant.form + weights_[weight::form] * move.step);
    memory.recent_matches = static_cast<float>(entrant.recent_matches + 1);
    memory.experience = std::max(entrant.experience, entrant.experience + 1);
    if (const double rate = memory.quit_rate.get(); quit || rate > 0) {
      const double span = std::min(quit_memory.min + memory.experience, quit_memory.max);
      memory.quit_rate.set(rate + ((quit ? 1 : 0) - rate) / span);
    }
  }

 private:
  // The evidence about one player.
  struct Move {
    double step = 0;
    double team_information = 0;
    double own_information = 0;
    SkillSlopes slopes;  // Of the skill after the match.
  };

  // Such players get no excuse, or a party could have one member quit every lost match.
  bool in_quitters_party(std::size_t seat) const {
    const std::uint16_t party = field_.seats[seat].party;
    return party < quitters_parties_.size() && quitters_parties_[party] != 0;
  }

  void find_quitters_parties() {
    quitters_parties_ = thread_scratch<std::uint8_t>(squad_.size + 1);
    std::ranges::fill(quitters_parties_, 0);
    for (const Seat& seat : field_.seats.subspan(squad_.first, squad_.size)) {
      if (seat.quit && seat.party != 0 && seat.party <= squad_.size)
        quitters_parties_[seat.party] = 1;
    }
  }

  Move player_move(std::size_t seat) const {
    const Entrant& entrant = field_.entrants[seat];
    const double variance = entrant.variance;
    const double team_step = in_quitters_party(seat)
                                 ? std::min(evidence_.step, evidence_.unexcused_step)
                                 : evidence_.step;
    Move move{.step = entrant.weight * team_step,
              .team_information = entrant.weight * entrant.weight * evidence_.information,
              .slopes = entrant.skill_slopes};
    move.slopes.add(evidence_.step_slopes, entrant.weight * variance);

    // Statistics only share the credit out within a team; the result decides how much there is.
    double own_step = 0;
    if (!showings_.empty() && showings_[seat].known) {
      const double damping = 1 / (1 + weights_[weight::own_statistics] * variance);
      const double information = weights_[weight::own_statistics] * damping;
      const double shown = showings_[seat].value - evidence_.showing;
      const double surprise = weights_[weight::statistics_scale] * shown -
                              (entrant.skill + entrant.mode.offset() - peers_.skill);
      own_step = information * surprise;
      move.step += own_step;
      move.own_information = information;
      move.slopes.add(entrant.skill_slopes, -variance * information);
      move.slopes.add(peers_.slopes, variance * information);
      move.slopes.add(weight::own_statistics, variance * damping * damping * surprise);
      move.slopes.add(weight::statistics_scale, variance * information * shown);
    }

    // A quitter takes the worse of a plain loss and the result, and gets no surer a rating.
    if (field_.seats[seat].quit) {
      move = {.step = entrant.weight * evidence_.quitter_step + std::min(own_step, 0.0),
              .slopes = entrant.skill_slopes};
    }
    move.slopes.add(entrant.variance_slopes, move.step);
    return move;
  }

  // The published mean heads for the skill, `gap` away, but a narrow win or a refit can put that
  // on the wrong side. The rest then waits for a match that moves the player that way.
  double published_gain(std::size_t seat, double gap, double mode_gain) const {
    const bool quit = field_.seats[seat].quit;
    const double direction = quit ? -1 : direction_;
    if (direction == 0) return gap;
    const Entrant& entrant = field_.entrants[seat];
    const double earned = direction * entrant.weight * entrant.variance *
                          (quit ? evidence_.quitter_step : evidence_.result_step);
    // The guarantee fades as the mean runs ahead of the skill, so that they cannot part for good.
    constexpr double fade = 16;
    const double wanted = direction * gap;
    const double ahead = 0.5 * (wanted - std::abs(wanted));
    const double least = least_move_share * earned / (1 + fade * ahead * ahead);
    return direction * std::max(std::max(wanted, least), -direction * mode_gain);
  }

  // Returns the offset's gain.
  double update_mode(const Entrant& entrant, const Move& move, PlayerMemory& memory) const {
    const double prior = weights_[weight::mode_spread];
    const ModeSlot& before = entrant.mode;
    memory.mode_variance.set(prior);
    for (std::size_t slot = entrant.slot; slot > 0; --slot) {
      memory.modes[slot] = memory.modes[slot - 1];
    }
    memory.modes[0] = before.after(
        field_.mode_number, before.offset() + prior * before.doubt() * move.step,
        doubt_after(before.doubt(), prior, move.team_information + move.own_information));
    return memory.modes[0].offset() - before.offset();
  }

  // The drift to the next match is added now, so that it is in the published deviation.
  void update_variance(const Entrant& entrant, const Move& move, PlayerState& player) const {
    const double before = entrant.variance;
    const double kept =
        1 / (1 + before * (sharing_ * move.team_information + move.own_information));
    const double drift = weights_[weight::match_drift];
    const double after = std::min(before * kept + drift, std::max(before, 1.0));
    player.belief.variance = field_.config.sigma * field_.config.sigma * after;

    VarianceSlopes slopes = entrant.variance_slopes;
    if (move.team_information > 0) {
      const double reach = before * entrant.weight;
      slopes.add(evidence_.information_slopes, -sharing_ * reach * reach);
    }
    slopes.scale(kept * kept);
    slopes.add(weight::match_drift, 2 * drift);
    player.extra<PlayerMemory>().variance_slopes = slopes;
  }

  const Field& field_;
  const Weights& weights_;
  const Squad& squad_;
  const Evidence& evidence_;
  std::span<const Showing> showings_;  // Empty unless two of the team can be compared.
  double direction_;
  double sharing_;
  Peers peers_;
  std::span<std::uint8_t> quitters_parties_;  // By party; empty unless the team has an excuse.
};

Lesson update_everyone(const Field& field) {
  Lesson lesson = blank<Lesson>();
  lesson.mode = field.mode_number;
  const std::span<const Showing> showings = read_statistics(field, lesson);
  const std::span<const Evidence> evidence = weigh_result(field, showings, lesson);
  const auto [best, worst] = std::ranges::minmax(field.teams, {}, &Team::rank);
  for (std::size_t team = 0; team < field.squads.size(); ++team) {
    const Squad& squad = field.squads[team];
    const double rank = field.teams[team].rank;
    const int direction = int{rank == best.rank} - int{rank == worst.rank};
    const TeamUpdate update(field, squad, evidence[team], showings, direction);
    update.update_subgroups();
    for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
      update.update_player(seat, lesson);
    }
  }
  // One freak match must not settle a weight for good.
  const double gradient_max = 50 * static_cast<double>(field.squads.size());
  if (!(lesson.gradient.dot(lesson.gradient) < gradient_max * gradient_max)) lesson.gradient = {};
  return lesson;
}

}  // namespace

Lesson apply_result(const Field& field) {
  return run_compiled_for(field.wide, [&] { return update_everyone(field); });
}

}  // namespace teamskill::chemistry
