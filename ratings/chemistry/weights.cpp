#include "ratings/chemistry/weights.h"

#include <algorithm>

#include "ratings/math/functions.h"

namespace teamskill::chemistry {
namespace {

struct TermRule {
  std::string_view key;
  std::string_view help;
};

constexpr std::array<TermRule, static_cast<std::size_t>(Term::always)> term_rules{{
    {"drift", "Skill changes with play and with time"},
    {"form", "Short-lived form, and how active a player has been"},
    {"experience", "Players improve, and late joiners start behind"},
    {"company", "A newcomer is like the players they are matched with"},
    {"margin", "The score margin is evidence"},
    {"statistics", "Players' statistics are evidence"},
    {"modes", "A skill per mode"},
    {"synergy", "A rating for each pair and line-up"},
    {"familiarity", "Matches played together count"},
    {"parties", "Queueing together counts"},
    {"uneven_teams", "A missing player has a cost"},
    {"quitting", "A quit excuses the team, and a habit of it is forecast"},
    {"sides", "A side has an advantage"},
}};

}  // namespace

// clang-format off
const std::array<WeightRule, weight_count> weight_rules{{
    {"beta", Term::always, Unit::deviation, 10, {1, 33}, 0.55,
     "Luck in one player's performance, in points"},
    {"tau", Term::drift, Unit::deviation, 0.3, {0.1, 3}, 0.5,
     "Change of skill from one match to the next, in points"},
    {"break_drift", Term::drift, Unit::deviation, 0.35, {0.02, 4}, 0.6,
     "Change of skill over an idle day, in points; its variance grows as the root of the days"},
    {"day_drift", Term::drift, Unit::deviation, 0.05, {0.005, 2}, 0.75,
     "Change of skill over an idle day, in points; its variance grows with the days"},
    {"form_spread", Term::form, Unit::deviation, 2.5, {0.2, 8}, 0.4,
     "Size of a player's passing form, in points"},
    {"rebound", Term::form, Unit::plain, 0.02, {0, 0.25}, 0.05,
     "Share of a player's form taken back out of their skill at each match"},
    {"activity", Term::form, Unit::points, 0, {-4, 4}, 0.1,
     "Points for each e-fold of recent matches"},
    {"improvement", Term::experience, Unit::points, 2, {-4, 12}, 0.3,
     "Points gained for each e-fold of a player's matches"},
    {"late_start", Term::experience, Unit::points, 0.5, {-4, 8}, 0.17,
     "Points that newcomers start lower for each e-fold of the pool's matches"},
    {"time_away", Term::experience, Unit::points, 0, {-6, 6}, 0.1,
     "Points gained over a long break"},
    {"teammate_pull", Term::company, Unit::plain, 0.15, {0, 0.6}, 0.25,
     "How far a newcomer starts towards their team's skill"},
    {"opponent_pull", Term::company, Unit::plain, 0.1, {0, 0.4}, 0.25,
     "How far a newcomer starts towards their opponents' skill"},
    {"margin_weight", Term::margin, Unit::plain, 0.6, {0, 1.5}, 0.3,
     "Weight of the score margin beside the result"},
    {"team_statistics", Term::statistics, Unit::plain, 0.1, {0, 1.5}, 0.2,
     "Weight of the teams' difference in statistics beside the result"},
    {"own_statistics", Term::statistics, Unit::plain, 0.1, {0, 1}, 0.1,
     "Weight of a player's statistics against their team-mates'"},
    {"statistics_scale", Term::statistics, Unit::points, 10, {2, 30}, 0.3,
     "Points of skill that one deviation in statistics stands for"},
    {"mode_spread", Term::modes, Unit::deviation, 1.7, {0.2, 16}, 0.6,
     "How far a player's skill in a mode is from their overall skill, in points"},
    {"mode_practice", Term::modes, Unit::points, 0.25, {-2, 4}, 0.07,
     "Points for each e-fold of the share of a player's matches that were in the mode"},
    {"pair_spread", Term::synergy, Unit::deviation, 0.8, {0.15, 16}, 0.7,
     "Size of a pair's synergy, in points"},
    {"lineup_spread", Term::synergy, Unit::deviation, 1.1, {0.15, 8}, 0.5,
     "Size of a line-up's synergy, in points a player"},
    {"familiarity_bonus", Term::familiarity, Unit::points, 0, {-4, 12}, 0.15,
     "Points for each player of a team that has long played together"},
    {"party_bonus", Term::parties, Unit::points, 0.8, {-8, 12}, 0.2,
     "Points for each player who has a party member on the team"},
    {"head_count", Term::uneven_teams, Unit::points, 13, {-25, 80}, 1,
     "Points that one more player is worth"},
    {"averaging", Term::uneven_teams, Unit::plain, 0, {-0.5, 1}, 0.4,
     "Whether uneven teams play as the sum (0) or the mean (1) of their players"},
    {"quit_cost", Term::quitting, Unit::points, 10, {0, 20}, 1,
     "Points that a team is excused when a player quits"},
    {"quit_habit", Term::quitting, Unit::points, 0, {-40, 40}, 1,
     "Points that a team is forecast to lose for a player who always quits"},
    {"confidence", Term::always, Unit::plain, 0, {-0.7, 1}, 0.2,
     "Logarithm of the factor on a forecast's log odds"},
}};
// clang-format on

Config::Config() {
  std::ranges::transform(weight_rules, starts.begin(), &WeightRule::start);
  terms.fill(true);
}

std::vector<Setting> Config::settings() {
  std::vector<Setting> table{
      {"mu", mu, {-1e6, 1e6}, {}, "A newcomer's mean"},
      {"sigma", sigma, {1e-3, 1e6}, {}, "A newcomer's deviation; it only scales the ratings"},
      {"draw_probability",
       draw_probability,
       {0, 0.99},
       {},
       "Of an even match, until it is learned"},
      {"self_tuning", self_tuning, {0, 10}, {0.1, 3}, "How freely the weights move; 0 fixes them"},
  };
  for (std::size_t index = 0; index < weight_count; ++index) {
    const WeightRule& rule = weight_rules[index];
    const bool may_vanish = rule.unit == Unit::deviation && index != weight::noise;
    const Range allowed{may_vanish ? 0 : rule.range.min, rule.range.max};
    table.emplace_back(rule.key, starts[index], allowed, uses(index) ? rule.range : Range{},
                       rule.help);
  }
  for (std::size_t term = 0; term < terms.size(); ++term) {
    table.push_back({term_rules[term].key, terms[term], {"off", "on"}, term_rules[term].help});
  }
  return table;
}

bool Config::uses(std::size_t index) const {
  const WeightRule& rule = weight_rules[index];
  return has(rule.term) && (rule.unit != Unit::deviation || starts[index] > 0);
}

double fitted_from_setting(Unit unit, double setting) noexcept {
  if (unit == Unit::plain) return setting;
  // A deviation of zero is never used, but its logarithm must stay small enough to compute with.
  constexpr double least_deviation = 1e-6;
  const double scaled = setting / default_sigma;
  return unit == Unit::points ? scaled : math::log(std::max(scaled, least_deviation));
}

double used_from_fitted(Unit unit, double fitted) noexcept {
  return unit == Unit::deviation ? math::exp(2 * fitted) : fitted;
}

}  // namespace teamskill::chemistry
