#include "ratings/chemistry/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "ratings/chemistry/forecast.h"
#include "ratings/chemistry/scratch.h"
#include "ratings/chemistry/wide.h"

namespace teamskill::chemistry {
namespace {

// In a match of more teams, each is paired with a panel that stands for the rest.
constexpr std::size_t all_pairs_max = 32;
constexpr std::size_t panel_size = 16;
// Two pairings that share a team also share its luck: their results have this correlation.
constexpr double pairing_correlation = 1.0 / 3;
// A margin this many times the typical one is half way to the most that any margin can say.
constexpr double rout_margins = 3;
// The deviation of a winner's lead, and how much of the expected lead shows in a margin.
constexpr double lead_deviation = 0.65;
constexpr double margin_response = 0.6;
constexpr double margin_deviations_max = 3.5;

// What is added up for a team besides its evidence.
struct Tally {
  double quits = 0;
  double loss_step = 0;  // Had it lost every pairing.

  double by_mean = 0;  // The gradient of the forecast's log likelihood.
  double by_variance = 0;
};

// One margin of a pairing, as its winner sees it.
struct Margin {
  const MarginScale* scale = nullptr;  // Null if there is none to go by.
  double value = 0;
};

struct Pairing {
  double score = 0;  // The first team's, from 0 to 1.
  Margin by_score;
  Margin by_statistics;
};

// For the first team of a pairing, in deviations of the teams' difference.
struct Reading {
  double step = 0;
  double information = 0;
  double result_step = 0;
  double loss_step = 0;
  double expected_lead = 0;  // The winner's, given only that it won.
  double score_surprise = 0;
  double statistics_surprise = 0;
};

class Judge {
 public:
  Judge(const Field& field, std::span<const Showing> showings, Lesson& lesson)
      : field_(field),
        lesson_(lesson),
        evidence_(thread_scratch<Evidence>(field.squads.size())),
        tallies_(thread_scratch<Tally>(field.squads.size())),
        order_(thread_scratch<std::uint32_t>(field.squads.size())) {
    for (std::size_t team = 0; team < evidence_.size(); ++team) start_team(team, showings);
    const std::size_t teams = evidence_.size();
    const bool all_pairs = teams <= all_pairs_max;
    opponents_ = static_cast<double>(all_pairs ? teams - 1 : panel_size);
    pairing_weight_ = 1 / (1 + (opponents_ - 1) * pairing_correlation);
    pairing_share_ = (all_pairs ? 2 : 1) / (opponents_ * static_cast<double>(teams));
  }

  std::span<const Evidence> judge() {
    sort_by_finish();
    if (evidence_.size() <= all_pairs_max) {
      pair_all();
    } else {
      pair_with_panel();
    }
    for (std::size_t team = 0; team < evidence_.size(); ++team) finish_team(team);
    return evidence_;
  }

 private:
  enum class Credit : std::uint8_t { both, first };

  void start_team(std::size_t team, std::span<const Showing> showings) {
    const Squad& squad = field_.squads[team];
    Evidence& evidence = evidence_[team];
    evidence = blank<Evidence>();
    tallies_[team] = {};
    for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
      if (field_.seats[seat].quit) tallies_[team].quits += field_.entrants[seat].weight;
      if (showings.empty() || !showings[seat].known) continue;
      evidence.showing += showings[seat].value;
      evidence.showing_count += 1;
    }
    if (evidence.showing_count > 0) evidence.showing /= evidence.showing_count;
  }

  // Adding pairings up in this order makes tied teams with equal ratings end equal to the bit.
  void sort_by_finish() {
    std::iota(order_.begin(), order_.end(), 0);
    const auto key = [&](std::uint32_t team) {
      const Squad& squad = field_.squads[team];
      return std::tuple(rank_of(team), squad.mean, squad.variance, team);
    };
    if (order_.size() > 2) {
      std::ranges::sort(order_, {}, key);
    } else if (key(1) < key(0)) {
      std::swap(order_[0], order_[1]);
    }
  }

  double rank_of(std::size_t team) const { return field_.teams[team].rank; }

  void pair_all() {
    for (auto better = order_.begin(); better != order_.end(); ++better) {
      for (auto worse = better + 1; worse != order_.end(); ++worse) {
        pair(*better, *worse, rank_of(*better) == rank_of(*worse) ? 0.5 : 1, Credit::both);
      }
    }
  }

  // Each panel member stands for one band of the finishing order, and a team scores the share of
  // that band that it beat, so every place still counts.
  void pair_with_panel() {
    const double band = static_cast<double>(order_.size()) / panel_size;
    for (const std::uint32_t team : order_) {
      const auto tied = std::ranges::equal_range(order_, rank_of(team), {},
                                                 [&](std::uint32_t each) { return rank_of(each); });
      const double place = static_cast<double>(tied.begin() - order_.begin()) +
                           0.5 * static_cast<double>(tied.size());
      for (std::size_t member = 0; member < panel_size; ++member) {
        const double band_end = static_cast<double>(member + 1);
        const std::uint32_t other = order_[static_cast<std::size_t>((band_end - 0.5) * band)];
        pair(team, other, std::clamp(band_end - place / band, 0.0, 1.0), Credit::first);
      }
    }
  }

  void pair(std::size_t first, std::size_t second, double score, Credit credit) {
    const Squad& own = field_.squads[first];
    const Squad& other = field_.squads[second];
    const double precision = 1 / ((own.variance + own.noise) + (other.variance + other.noise));
    const double per_deviation = std::sqrt(precision);
    grade_forecast(first, second, score, per_deviation, credit);

    const Pairing pairing = find_margins(first, second, score);
    const double unexcused_lead = (own.mean - other.mean) * per_deviation;
    const double quits = per_deviation * (tallies_[first].quits - tallies_[second].quits);
    const double excuse = field_.weights[weight::quit_cost] * quits;
    const double lead = unexcused_lead - excuse;
    const Reading reading = read(pairing, lead);
    const Reading unexcused = excuse == 0 ? reading : read(pairing, unexcused_lead);
    note_margin(pairing.by_score, reading, lesson_.score);
    note_margin(pairing.by_statistics, reading, lesson_.statistics);

    if (quits != 0) {
      lesson_.gradient.add(weight::quit_cost, -quits * reading.result_step * pairing_weight_ *
                                                  (credit == Credit::both ? 1 : 0.5));
    }

    const double step_unit = pairing_weight_ * per_deviation;
    const double information = pairing_weight_ * precision * reading.information;
    SkillSlopes variance_slopes;
    variance_slopes.add(own.variance_slopes, precision);
    variance_slopes.add(other.variance_slopes, precision);
    SkillSlopes step_slopes;
    step_slopes.add(own.mean_slopes, -information);
    step_slopes.add(other.mean_slopes, information);
    step_slopes.add(variance_slopes, 0.5 * step_unit * (reading.information * lead - reading.step));
    step_slopes.add(weight::margin, step_unit * reading.score_surprise);
    step_slopes.add(weight::team_statistics, step_unit * reading.statistics_surprise);

    const auto credit_team = [&](std::size_t team, double sign, double loss_step) {
      Evidence& evidence = evidence_[team];
      evidence.step += sign * step_unit * reading.step;
      evidence.result_step += sign * step_unit * unexcused.result_step;
      evidence.information += information;
      evidence.step_slopes.add(step_slopes, sign);
      evidence.information_slopes.add(variance_slopes, -information);
      evidence.unexcused_step += sign * step_unit * unexcused.step;
      tallies_[team].loss_step += step_unit * loss_step;
    };
    credit_team(first, 1, unexcused.loss_step);
    if (credit == Credit::both) {
      credit_team(second, -1, -log_odds_per_deviation - unexcused.loss_step);
    }
  }

  // The weights are fitted to the forecast of the result alone, so margins and statistics count
  // for just as much as they help to foretell later results.
  void grade_forecast(std::size_t first, std::size_t second, double score, double per_deviation,
                      Credit credit) {
    // An absurd imported rating must not drown out every other match.
    constexpr double graded_log_odds_max = 12;
    const double slope = log_odds_per_deviation * field_.mode->sharpness * per_deviation;
    const double log_odds = slope * (field_.forecast_mean(field_.squads[first]) -
                                     field_.forecast_mean(field_.squads[second]));
    if (std::abs(log_odds) > graded_log_odds_max) return;
    const Chances chances(log_odds, field_.mode->draw_odds);
    // With a panel, every pairing is in effect met from both ends.
    const double error =
        (credit == Credit::both ? 1 : 0.5) * pairing_weight_ * chances.surprise(score);
    const double by_variance = -0.5 * error * log_odds * per_deviation * per_deviation;
    const double second_share = credit == Credit::both ? 1 : 0;
    tallies_[first].by_mean += (2 - second_share) * error * slope;
    tallies_[second].by_mean -= second_share * error * slope;
    tallies_[first].by_variance += by_variance;
    tallies_[second].by_variance += by_variance;
    lesson_.gradient.add(weight::confidence, error * log_odds);
    const bool drawn = first != second && rank_of(first) == rank_of(second);
    lesson_.draws += static_cast<float>(drawn ? pairing_share_ : 0);
    lesson_.draw_exposure += static_cast<float>(pairing_share_ * chances.per_draw_odds);
  }

  Pairing find_margins(std::size_t first, std::size_t second, double score) {
    Pairing pairing{.score = score};
    if ((score != 0 && score != 1) || rank_of(first) == rank_of(second)) {
      return pairing;
    }
    const double sign = 2 * score - 1;
    const ModeKnowledge& mode = *field_.mode;
    // An absent score is NaN, so it fails this test just as one that contradicts the ranks does.
    const double margin = sign * (field_.teams[first].score - field_.teams[second].score);
    if (margin > 0 && std::isfinite(margin) && field_.config.has(Term::margin)) {
      lesson_.raw_margins += static_cast<float>(pairing_share_);
      lesson_.log_raw_margins += static_cast<float>(pairing_share_ * math::log(margin));
      if (mode.typical_margin > 0) {
        pairing.by_score = {&mode.score, 1 / (1 + rout_margins * (mode.typical_margin / margin))};
      }
    }
    if (evidence_[first].showing_count > 0 && evidence_[second].showing_count > 0) {
      pairing.by_statistics = {&mode.statistics,
                               sign * (evidence_[first].showing - evidence_[second].showing)};
    }
    return pairing;
  }

  Reading read(const Pairing& pairing, double lead) const {
    const Chances chances(log_odds_per_deviation * lead, field_.mode->draw_odds);
    Reading reading;
    reading.loss_step = -log_odds_per_deviation * chances.expected_score();
    reading.result_step = log_odds_per_deviation * chances.surprise(pairing.score);
    reading.step = reading.result_step;
    reading.information =
        log_odds_per_deviation * log_odds_per_deviation * chances.score_variance();
    if (pairing.by_score.scale == nullptr && pairing.by_statistics.scale == nullptr) return reading;

    // A hyperbola close to the mean of a unit normal around the winner's lead, cut off at zero.
    constexpr double waist = 2.55;
    constexpr double lead_max = 6;
    const double sign = 2 * pairing.score - 1;
    const double winner_lead = std::clamp(sign * lead, -lead_max, lead_max);
    const double root = std::sqrt(winner_lead * winner_lead + waist);
    reading.expected_lead = 0.5 * (winner_lead + root);
    const auto surprise = [&](const Margin& margin, weight::Index index) {
      if (margin.scale == nullptr) return 0.0;
      const MarginScale& scale = *margin.scale;
      const double seen = std::clamp((margin.value - scale.mean) * scale.per_deviation,
                                     -margin_deviations_max, margin_deviations_max);
      const double expected = margin_response * (reading.expected_lead - scale.expected_lead);
      const double amount = sign * scale.trust * (lead_deviation * seen - expected);
      reading.step += field_.weights[index] * amount;
      reading.information +=
          field_.weights[index] * scale.trust * margin_response * reading.expected_lead / root;
      return amount;
    };
    reading.score_surprise = surprise(pairing.by_score, weight::margin);
    reading.statistics_surprise = surprise(pairing.by_statistics, weight::team_statistics);
    return reading;
  }

  void note_margin(const Margin& margin, const Reading& reading, MarginLesson& sums) const {
    if (margin.scale == nullptr) return;
    sums.count += static_cast<float>(pairing_share_);
    sums.sum += static_cast<float>(pairing_share_ * margin.value);
    sums.squares += static_cast<float>(pairing_share_ * margin.value * margin.value);
    sums.expected_lead += static_cast<float>(pairing_share_ * reading.expected_lead);
  }

  void finish_team(std::size_t team) {
    const Squad& squad = field_.squads[team];
    const Tally& tally = tallies_[team];
    Evidence& evidence = evidence_[team];
    lesson_.gradient.add(squad.mean_slopes, tally.by_mean);
    lesson_.gradient.add(squad.variance_slopes, tally.by_variance);
    if (team < lesson_.sides.size()) {
      lesson_.sides[team] = squad.side;
      lesson_.side_gradients[team] = static_cast<float>(tally.by_mean * field_.side_scale);
    }
    evidence.quitter_step = std::min(tally.loss_step, evidence.unexcused_step);
    if (evidence_.size() == 2) return;

    // A pairing allows for the team's own variance once, but the team is in several.
    const double repeats = 1 - 1 / (opponents_ * pairing_weight_);
    const double damping = 1 / (1 + evidence.information * squad.variance * repeats);
    for (double* value :
         {&evidence.step, &evidence.information, &evidence.result_step, &evidence.unexcused_step}) {
      *value *= damping;
    }
    evidence.step_slopes.scale(damping);
    evidence.information_slopes.scale(damping);
  }

  const Field& field_;
  Lesson& lesson_;
  std::span<Evidence> evidence_;
  std::span<Tally> tallies_;
  std::span<std::uint32_t> order_;
  double opponents_ = 1;
  double pairing_weight_ = 1;  // As evidence about a team.
  double pairing_share_ = 1;   // Of the match.
};

}  // namespace

std::span<const Evidence> weigh_result(const Field& field, std::span<const Showing> showings,
                                       Lesson& lesson) {
  return run_compiled_for(field.wide, [&] { return Judge(field, showings, lesson).judge(); });
}

}  // namespace teamskill::chemistry
