#include "metrics/scores.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <utility>

namespace teamskill {
namespace {

// A certain forecast that fails would otherwise make the whole mean infinite.
constexpr double chance_min = 1e-15;

double ratio(double sum, std::uint64_t count) {
  return count == 0 ? no_figure : sum / static_cast<double>(count);
}

MatchScore score_two_teams(std::span<const Team> teams, double first_outperforms) {
  if (teams[0].rank == teams[1].rank) return {};
  const bool first_won = teams[0].rank < teams[1].rank;
  const std::uint32_t upset_halves = first_won == (first_outperforms > 0.5) ? 0 : 2;
  return {.winner_chance = first_won ? first_outperforms : 1 - first_outperforms,
          .pairs = 1,
          .wrong_halves = first_outperforms == 0.5 ? 1 : upset_halves};
}

// Counts misordered pairs with a Fenwick tree over the teams' places by strength.
class PairCounter {
 public:
  MatchScore score(std::span<const Team> teams, const TeamForecast* forecasts) {
    finishers_.clear();
    strengths_.clear();
    for (std::size_t team = 0; team < teams.size(); ++team) {
      finishers_.emplace_back(teams[team].rank, forecasts[team].strength);
      strengths_.push_back(forecasts[team].strength);
    }
    std::ranges::sort(finishers_);
    std::ranges::sort(strengths_);
    tree_.assign(teams.size() + 1, 0);

    MatchScore score;
    std::uint32_t ahead = 0;  // How many teams beat the current one; they are in the tree.
    for (const auto& [rank, strength] : finishers_) {
      while (finishers_[ahead].first < rank) insert(place_of(finishers_[ahead++].second));
      const std::size_t place = place_of(strength);
      score.pairs += ahead;
      // A weaker team is in both counts, and an equally strong one only in the second.
      score.wrong_halves += count_below(place) + count_below(place + 1);
    }
    return score;
  }

 private:
  std::size_t place_of(double strength) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(strengths_, strength) -
                                    strengths_.begin());
  }
  void insert(std::size_t place) {
    for (std::size_t node = place + 1; node < tree_.size(); node += node & -node) ++tree_[node];
  }
  std::uint32_t count_below(std::size_t place) const {
    std::uint32_t count = 0;
    for (std::size_t node = place; node > 0; node &= node - 1) count += tree_[node];
    return count;
  }

  std::vector<std::pair<double, double>> finishers_;  // Rank and strength.
  std::vector<double> strengths_;
  std::vector<std::uint32_t> tree_;
};

ReliabilityBin bin_of(std::span<const MatchScore> scores, std::span<const std::uint32_t> indexes) {
  double predicted = 0;
  double observed = 0;
  for (const std::uint32_t index : indexes) {
    predicted += scores[index].favourite_chance();
    observed += scores[index].correct();
  }
  return {indexes.size(), ratio(predicted, indexes.size()), ratio(observed, indexes.size())};
}

}  // namespace

double MatchScore::log_loss() const { return -std::log(std::max(winner_chance, chance_min)); }

void score_matches(const MatchList& list, const Forecasts& forecasts,
                   std::vector<MatchScore>& out) {
  PairCounter pairs;
  for (std::size_t index = 0; index < list.matches.size(); ++index) {
    const Match& match = list.matches[index];
    const std::span<const Team> teams = list.teams_of(match);
    out.push_back(teams.size() == 2
                      ? score_two_teams(teams, forecasts.matches[index].first_outperforms)
                      : pairs.score(teams, &forecasts.teams[match.first_team]));
  }
}

void ScoreSums::add(const MatchScore& score) {
  if (score.pairs == 0) return;
  ++matches;
  pairs += score.pairs;
  wrong_halves += score.wrong_halves;
  if (!score.has_winner()) return;
  ++two_team_matches;
  favourite_wins += score.correct();
  favourite_expected_wins += score.favourite_chance();
  log_loss_sum += score.log_loss();
  brier_sum += score.brier();
}

void ScoreSums::add(std::span<const MatchScore> scores) {
  for (const MatchScore& score : scores) add(score);
}

double ScoreSums::accuracy() const { return ratio(favourite_wins, two_team_matches); }
double ScoreSums::log_loss() const { return ratio(log_loss_sum, two_team_matches); }
double ScoreSums::brier() const { return ratio(brier_sum, two_team_matches); }
double ScoreSums::pair_error() const { return ratio(static_cast<double>(wrong_halves), 2 * pairs); }

std::vector<std::uint32_t> closest_first(std::span<const MatchScore> scores) {
  // Equal forecasts stay in match order. The key must not depend on who won, and 1 - (1 - p) is
  // not always p, but both ways round give the same favourite's chance.
  std::vector<std::pair<double, std::uint32_t>> keyed;
  keyed.reserve(scores.size());
  for (std::uint32_t index = 0; index < scores.size(); ++index) {
    if (scores[index].has_winner()) keyed.emplace_back(scores[index].favourite_chance(), index);
  }
  boost::sort::pdqsort_branchless(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) {
    return (a.first < b.first) | ((a.first == b.first) & (a.second < b.second));
  });
  std::vector<std::uint32_t> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

std::span<const std::uint32_t> close_matches(std::span<const std::uint32_t> order) {
  return order.first(static_cast<std::size_t>(close_share * static_cast<double>(order.size())));
}

Scorecard make_scorecard(std::span<const MatchScore> scores) {
  return make_scorecard(scores, closest_first(scores));
}

Scorecard make_scorecard(std::span<const MatchScore> scores, std::span<const std::uint32_t> order) {
  ScoreSums sums;
  sums.add(scores);
  Scorecard card;
  card.matches = sums.matches;
  card.two_team_matches = sums.two_team_matches;
  card.accuracy = sums.accuracy();
  card.log_loss = sums.log_loss();
  card.brier = sums.brier();
  card.pair_error = sums.pair_error();
  card.close_accuracy = bin_of(scores, close_matches(order)).observed;

  double gaps = 0;
  for (std::size_t bins_left = std::min(reliability_bins, order.size()); bins_left > 0;
       --bins_left) {
    const std::size_t size = (order.size() + bins_left - 1) / bins_left;
    const ReliabilityBin& bin = card.reliability.emplace_back(bin_of(scores, order.first(size)));
    gaps += std::abs(bin.predicted - bin.observed);
    order = order.subspan(size);
  }
  card.calibration_error = ratio(gaps, card.reliability.size());
  return card;
}

}  // namespace teamskill
