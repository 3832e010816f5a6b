#include "ratings/chemistry/field.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "ratings/chemistry/scratch.h"
#include "ratings/chemistry/wide.h"
#include "ratings/math/functions.h"

namespace teamskill::chemistry {
namespace {

constexpr double form_days = 5;
constexpr double form_fade_per_match = 0.03;
constexpr double activity_days = 60;
constexpr double activity_fade_per_match = 0.02;
constexpr double long_break_days = 40;
constexpr double improvement_matches = 6;
// Practice alone must not raise a rating for ever, or two friends could farm it.
constexpr double plateau_matches = 150;
constexpr double familiar_matches = 5;
// After this many matches a player's company says nothing that their results have not.
constexpr std::uint32_t novice_matches = 32;
// Slopes are a linear guess, not to be trusted for more than this.
constexpr double hindsight_max = 2;
// An imported rating may be anything, and the slopes are only floats.
constexpr double mean_max = 1e3;
constexpr Range variance_range{1e-6, 1e3};

// log(1 + count), to three digits.
inline double log_count(std::uint32_t count) {
  constexpr unsigned table_bits = 10;
  static const auto table = [] {
    std::array<double, std::size_t{1} << table_bits> logs{};
    for (std::size_t index = 0; index < logs.size(); ++index) {
      logs[index] = math::log(static_cast<double>(index + 1));
    }
    return logs;
  }();
  if (count < table.size()) return table[count];
  const auto halvings = static_cast<unsigned>(std::bit_width(count >> table_bits));
  return table[count >> halvings] + halvings * std::numbers::ln2;
}

double idle_days(const PlayerState& player, TimeMs at) {
  return static_cast<double>(idle_ms(player.last_played, at)) * (1.0 / ms_per_day);
}

struct IdleDrift {
  IdleDrift(const Weights& weights, double days)
      : by_break(weights[weight::break_drift] * std::sqrt(days)),
        by_day(weights[weight::day_drift] * days) {}

  double added_to(double variance, double ceiling, double unit) const {
    return std::max(variance, std::min(variance + (by_break + by_day) * unit, ceiling));
  }

  double by_break;
  double by_day;
};

// Skills weighted by how well they are known.
struct Company {
  void add(const Entrant& entrant) {
    constexpr double likeness_variance = 0.1;
    const double precision = entrant.weight / (entrant.variance + likeness_variance);
    total += precision;
    skill += precision * entrant.skill;
    slopes.add(entrant.skill_slopes, precision);
  }

  void add(const Company& other, double factor) {
    total += factor * other.total;
    skill += factor * other.skill;
    slopes.add(other.slopes, factor);
  }

  double total = 0;
  double skill = 0;
  SkillSlopes slopes;
};

}  // namespace

double aged_variance(const Config& config, const Weights& weights, const PlayerState& player,
                     TimeMs at) noexcept {
  const double unit = config.sigma * config.sigma;
  return IdleDrift(weights, idle_days(player, at)).added_to(player.belief.variance, unit, unit);
}

Field::Field(const Config& settings, const Knowledge& known, const Block& matches)
    : config(settings),
      knowledge(known),
      weights(known.weights),
      block(matches),
      per_point(1 / settings.sigma),
      wide(math::uses_avx2()) {}

void Field::set_up(const Match& match) {
  run_compiled_for(wide, [&] { add_all_terms(match); });
}

void Field::add_all_terms(const Match& match) {
  teams = block.list->teams_of(match);
  seats = block.list->seats_of(match);
  players = block.players + match.first_seat;
  entrants = thread_scratch<Entrant>(seats.size());
  squads = thread_scratch<Squad>(teams.size());
  time = match.time;
  mode_number = block.labels[match.mode].mode;
  mode = &knowledge.modes[mode_number];
  rates_mode = mode_number != 0 && config.has(Term::modes);

  bool has_novice = false;
  for (std::size_t seat = 0; seat < seats.size(); ++seat) {
    enter(*players[seat], entrants[seat]);
    has_novice |= entrants[seat].experience < novice_matches;
  }
  weigh_seats();

  double total_weight = 0;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    Squad& squad = squads[team];
    squad = blank<Squad>();
    squad.first = teams[team].first_seat - match.first_seat;
    squad.size = teams[team].size;
    if (config.has(Term::sides)) squad.side = block.labels[teams[team].side].side;
    if (block.subgroups != nullptr) squad.subgroups = block.subgroups[match.first_team + team];
    for (const Entrant& entrant : entrants_of(squad)) squad.total_weight += entrant.weight;
    total_weight += squad.total_weight;
  }
  if (has_novice && config.has(Term::company)) pull_towards_company();

  const double mean_weight = total_weight / static_cast<double>(teams.size());
  side_scale = std::sqrt(mean_weight);
  for (Squad& squad : squads) add_players(squad);
  const auto is_even = [&](const Squad& squad) {
    return squad.total_weight == squads[0].total_weight;
  };
  if (!std::ranges::all_of(squads, is_even)) add_head_counts(mean_weight);
  for (Squad& squad : squads) {
    squad.mean_slopes.add(weight::quit_habit, -squad.quit_risk);
    add_parties(squad);
    add_subgroups(squad);
    const double in_mode = squad.side <= mode_sides_max ? mode->side_advantages[squad.side] : 0;
    squad.mean += side_scale * (knowledge.side_advantages[squad.side] + in_mode);
  }
}

void Field::enter(const PlayerState& player, Entrant& entrant) const {
  const auto& memory = player.extra<PlayerMemory>();
  const double days = idle_days(player, time);
  const double unit = config.sigma * config.sigma;

  const IdleDrift drift(weights, days);
  const double rested = std::clamp(player.belief.variance * (per_point * per_point),
                                   variance_range.min, variance_range.max);
  entrant.variance = drift.added_to(rested, 1, 1);
  entrant.variance_slopes = memory.variance_slopes;
  entrant.variance_slopes.add(weight::break_drift, 2 * drift.by_break);
  entrant.variance_slopes.add(weight::day_drift, 2 * drift.by_day);
  if (entrant.variance >= 1) entrant.variance_slopes = {};

  entrant.published = std::clamp((player.belief.mean - config.mu) * per_point, -mean_max, mean_max);
  entrant.skill = entrant.published + memory.unpublished;
  entrant.skill_slopes = memory.skill_slopes.unpack();
  entrant.experience = memory.experience;
  const auto gain = [&](weight::Index index, double amount) {
    entrant.skill += weights[index] * amount;
    entrant.skill_slopes.add(index, amount);
  };
  if (memory.experience > 0) {
    const double hindsight = entrant.skill_slopes.dot(knowledge.fitted) - memory.slopes_by_weights;
    entrant.skill += std::clamp(hindsight, -hindsight_max, hindsight_max);
    gain(weight::experience, plateau_matches / ((improvement_matches + memory.experience) *
                                                (plateau_matches + memory.experience)));
    gain(weight::time_away, days / (days + long_break_days));
    gain(weight::rebound, -memory.form);
  } else if (player.belief.mean == config.mu && player.belief.variance == unit) {
    gain(weight::late_start, -knowledge.pool_age);
  } else {
    // An imported rating is taken at its word, as that of a settled player.
    entrant.skill += knowledge.anchor;
    entrant.experience = std::max(player.matches, novice_matches);
  }

  entrant.form = memory.form / (1 + form_fade_per_match + days * (1 / form_days));
  entrant.recent_matches =
      memory.recent_matches / (1 + activity_fade_per_match + days * (1 / activity_days));
  entrant.mode = {};
  if (rates_mode) {
    entrant.slot = static_cast<std::uint32_t>(memory.slot_for(mode_number));
    if (memory.modes[entrant.slot].mode() == mode_number) entrant.mode = memory.modes[entrant.slot];
  }
}

// Nobody sets out to quit, so a quitter counts in full. Their given weight depends on the result.
void Field::weigh_seats() {
  constexpr double weight_min = 1e-4;
  double largest = 0;
  for (std::size_t seat = 0; seat < seats.size(); ++seat) {
    entrants[seat].weight = seats[seat].quit ? 1 : seats[seat].weight;
    largest = std::max(largest, entrants[seat].weight);
  }
  for (Entrant& entrant : entrants) {
    if (entrant.weight == largest) {
      entrant.weight = 1;
    } else if (entrant.weight > 0) {
      entrant.weight = std::max(entrant.weight / largest, weight_min);
    }
  }
}

// Matchmakers, seedings and friends bring like players together, which says something about a
// player before their results do.
void Field::pull_towards_company() {
  const std::span<Company> companies = thread_scratch<Company>(squads.size());
  Company everyone;
  for (std::size_t team = 0; team < squads.size(); ++team) {
    companies[team] = blank<Company>();
    for (const Entrant& entrant : entrants_of(squads[team])) companies[team].add(entrant);
    everyone.add(companies[team], 1);
  }
  for (std::size_t team = 0; team < squads.size(); ++team) {
    const Company& own = companies[team];
    Company others = everyone;
    others.add(own, -1);
    const double own_skill = own.skill / own.total;
    const double others_skill = others.skill / others.total;
    SkillSlopes target_slopes;
    target_slopes.add(own.slopes, weights[weight::teammate_pull] / own.total);
    target_slopes.add(others.slopes, weights[weight::opponent_pull] / others.total);
    const double pull = weights[weight::teammate_pull] + weights[weight::opponent_pull];

    for (Entrant& entrant : entrants.subspan(squads[team].first, squads[team].size)) {
      if (entrant.experience >= novice_matches) continue;
      const double share = std::min(entrant.variance, 1.0) / (1 + entrant.experience);
      const double to_own = share * (own_skill - entrant.skill);
      const double to_others = share * (others_skill - entrant.skill);
      entrant.skill +=
          weights[weight::teammate_pull] * to_own + weights[weight::opponent_pull] * to_others;
      entrant.skill_slopes.scale(1 - share * pull);
      entrant.skill_slopes.add(target_slopes, share);
      entrant.skill_slopes.add(weight::teammate_pull, to_own);
      entrant.skill_slopes.add(weight::opponent_pull, to_others);
    }
  }
}

void Field::add_players(Squad& squad) const {
  double skill = 0;
  double form = 0;
  double activity = 0;
  double practice = 0;
  double mode_evidence = 0;
  double mode_doubt = 0;
  double variance = 0;
  double squared_weight = 0;
  SkillSlopes skill_slopes;
  VarianceSlopes variance_slopes;
  for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
    const Entrant& entrant = entrants[seat];
    const double part = entrant.weight;
    skill += part * (entrant.skill - knowledge.anchor);
    skill_slopes.add(entrant.skill_slopes, part);
    variance += part * part * entrant.variance;
    variance_slopes.add(entrant.variance_slopes, part * part);
    squared_weight += part * part;
    form += part * entrant.form;
    activity += part * log_count(static_cast<std::uint32_t>(2 * entrant.recent_matches + 1) / 2);
    squad.quit_risk += part * players[seat]->extra<PlayerMemory>().quit_rate.get();
    if (rates_mode) {
      skill += part * entrant.mode.offset();
      mode_evidence += part * entrant.mode.offset() * entrant.mode.doubt();
      mode_doubt += part * part * entrant.mode.doubt();
      practice += part * (log_count(entrant.mode.matches()) - log_count(entrant.experience));
    }
  }

  squad.skill = skill;
  squad.practice = weights[weight::activity] * activity + weights[weight::mode_practice] * practice;
  squad.mean = skill + form + squad.practice;
  squad.mean_slopes.add(skill_slopes, 1);
  squad.mean_slopes.add(weight::form, 2 * form);
  // An offset grows with its prior variance for as long as the prior still holds it back.
  squad.mean_slopes.add(weight::mode_spread, 2 * mode_evidence);
  squad.mean_slopes.add(weight::activity, activity);
  squad.mean_slopes.add(weight::mode_practice, practice);

  const auto variance_term = [&](weight::Index index, double amount) {
    squad.variance_slopes.add(index, 2 * weights[index] * amount);
    return weights[index] * amount;
  };
  squad.variance_slopes.add(variance_slopes, 1);
  squad.variance = variance + variance_term(weight::form, squared_weight) +
                   variance_term(weight::mode_spread, mode_doubt);
  squad.noise = variance_term(weight::noise, squared_weight);
}

// What all of the match's players have in common is taken out first, or any term that they share
// would be fitted as a second head count.
void Field::add_head_counts(double mean_weight) {
  constexpr double ratio_max = 3;
  const double per_player = 1 / (mean_weight * static_cast<double>(squads.size()));
  double common_practice = 0;
  AllSlopes common_slopes;
  for (const Squad& squad : squads) {
    common_practice += per_player * squad.practice;
    common_slopes.add(squad.mean_slopes, per_player);
  }
  for (Squad& squad : squads) {
    const double missing = mean_weight - squad.total_weight;
    squad.mean += missing * common_practice;
    squad.mean_slopes.add(common_slopes, missing);
    const double ratio = mean_weight / squad.total_weight;
    add_feature(squad, weight::head_count, -mean_weight * math::log(ratio));
    add_feature(squad, weight::averaging, squad.skill * (std::min(ratio, ratio_max) - 1));
  }
}

// Each player of a party of n adds 2 - 2/n, so that larger parties gain more a head.
void Field::add_parties(Squad& squad) const {
  double members = 0;
  double weight_sum = 0;
  std::uint16_t parties = 0;
  for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
    if (seats[seat].party == 0) continue;
    members += 1;
    weight_sum += entrants[seat].weight;
    parties = std::max(parties, seats[seat].party);
  }
  if (parties == 0) return;
  add_feature(squad, weight::party, 2 * (members - parties) * weight_sum / members);
}

// A subgroup's `extra` is the share of its prior variance that evidence has removed.
void Field::add_subgroups(Squad& squad) const {
  if (squad.subgroups.masks.empty()) return;
  struct Sums {
    double evidence = 0;
    double variance = 0;
  };
  Sums pairs;
  Sums lineup;
  double acquaintance = 0;
  for_each_subgroup(squad, [&](const SubgroupState& state, const SynergyTerm& term) {
    Sums& sums = term.spread == weight::pair_spread ? pairs : lineup;
    const double doubt = 1 - state.extra;
    sums.variance += term.weight * term.weight * term.prior_variance * doubt;
    if (state.matches == 0) return;
    const double synergy = term.weight * state.belief.mean * per_point;
    squad.chemistry += synergy;
    sums.evidence += synergy * doubt;
    if (term.spread == weight::pair_spread) {
      acquaintance += term.weight * state.matches / (state.matches + familiar_matches);
    }
  });
  squad.variance += pairs.variance + lineup.variance;
  squad.mean_slopes.add(weight::pair_spread, 2 * pairs.evidence);
  squad.mean_slopes.add(weight::lineup_spread, 2 * lineup.evidence);
  squad.variance_slopes.add(weight::pair_spread, 2 * pairs.variance);
  squad.variance_slopes.add(weight::lineup_spread, 2 * lineup.variance);

  if (config.has(Term::familiarity)) {
    const double familiar_players = acquaintance * 2 / static_cast<double>(squad.size - 1);
    squad.familiarity = familiar_players / static_cast<double>(squad.size);
    squad.chemistry += weights[weight::familiarity] * familiar_players;
    squad.mean_slopes.add(weight::familiarity, familiar_players);
  }
  squad.mean += squad.chemistry;
}

}  // namespace teamskill::chemistry
