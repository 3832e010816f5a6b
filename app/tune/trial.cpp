#include "app/tune/trial.h"

#include <algorithm>
#include <memory>

#include "ratings/math/functions.h"
#include "sharding/ladder.h"
#include "stream/backtest/held_history.h"

namespace teamskill {
namespace {

// One result that a model thought impossible must not outweigh all the others.
double surprise(double chance) {
  constexpr double chance_min = 1e-9;
  return -math::log(std::max(chance, chance_min));
}

double match_loss(const MatchList& list, const Forecasts& forecasts, std::size_t index,
                  const MatchScore& score) {
  const Match& match = list.matches[index];
  const std::span<const Team> teams = list.teams_of(match);
  if (teams.size() == 2) {
    const double draw = forecasts.matches[index].draw_probability;
    return score.has_winner() ? score.log_loss() + surprise(1 - draw) : surprise(draw);
  }
  if (score.pairs == 0) return 0;
  const double best = std::ranges::min(teams, {}, &Team::rank).rank;
  double winners_chance = 0;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (teams[team].rank != best) continue;
    winners_chance += forecasts.teams[match.first_team + team].win_probability;
  }
  // Both parts are scaled so that a blind guess costs about what it does between two teams.
  return surprise(winners_chance) / math::log(static_cast<double>(teams.size())) / 3 +
         0.5 * score.wrong_halves / score.pairs;
}

}  // namespace

Trials::Trials(const MatchList& history, const SubgroupBudget& budget)
    : history_(history), budget_(budget) {}

TrialScore Trials::score(const ModelSpec& spec, MatchRange scored) const {
  Ladder ladder(std::move(*make_model(spec)), budget_);
  const std::unique_ptr<Workers> alone = make_workers(1);
  MatchList batch;
  Rated rated;
  std::vector<MatchScore> scores;
  TrialScore total;
  for (std::size_t first = 0; first < scored.end; first += batch_events_max) {
    const std::size_t end = std::min(first + batch_events_max, scored.end);
    batch.clear();
    batch.labels = history_.labels;
    for (std::size_t match = first; match < end; ++match) {
      copy_match(history_, history_.matches[match], batch);
    }
    ladder.rate(batch, Detail::forecasts, rated, *alone);
    scores.clear();
    score_matches(batch, rated.forecasts, scores);
    for (std::size_t match = std::max(first, scored.first); match < end; ++match) {
      total.sums.add(scores[match - first]);
      total.loss += match_loss(batch, rated.forecasts, match - first, scores[match - first]);
    }
  }
  total.loss /= static_cast<double>(scored.size());
  return total;
}

}  // namespace teamskill
