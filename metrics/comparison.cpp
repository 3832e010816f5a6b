#include "metrics/comparison.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

namespace teamskill {
namespace {

constexpr std::size_t interval_matches_min = 20;

// Every figure is a ratio of two sums over matches. This is one match's part in them.
struct Term {
  double amount = 0;
  double weight = 0;
};

// Half the width of the ratio's 95% interval. Neighbouring matches share players and so are not
// independent; the spread is therefore taken between blocks of them, of the cube root's length.
double margin_of(std::vector<Term> terms) {
  std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
  if (terms.size() < interval_matches_min) return no_figure;
  const auto count = static_cast<double>(terms.size());
  std::vector<Term> blocks(static_cast<std::size_t>(count / std::cbrt(count)));
  Term total;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    for (Term* sum : {&blocks[index * blocks.size() / terms.size()], &total}) {
      sum->amount += terms[index].amount;
      sum->weight += terms[index].weight;
    }
  }
  double squares = 0;
  for (const Term& block : blocks) {
    squares += std::pow(block.amount - block.weight * total.amount / total.weight, 2);
  }
  const auto freedom = static_cast<double>(blocks.size() - 1);
  const double error = std::sqrt(squares * (freedom + 1) / freedom) / total.weight;
  return boost::math::quantile(boost::math::students_t(freedom), 0.975) * error;
}

// One model's scores over some matches, with what the figures that need sorting are made from.
struct Graded {
  explicit Graded(std::span<const MatchScore> matches)
      : scores(matches), order(closest_first(matches)), card(make_scorecard(matches, order)) {}

  std::span<const MatchScore> scores;
  std::vector<std::uint32_t> order;
  Scorecard card;
};

double accuracy_on(const Graded& model, std::span<const std::uint32_t> matches) {
  ScoreSums sums;
  for (const std::uint32_t match : matches) sums.add(model.scores[match]);
  return sums.accuracy();
}

// With each bin's direction of error held fixed, the calibration error is a mean like the others.
void fill_calibration_terms(const Graded& model, std::vector<Term>& terms) {
  std::span<const std::uint32_t> rest = model.order;
  for (const ReliabilityBin& bin : model.card.reliability) {
    const double direction = bin.predicted < bin.observed ? -1 : 1;
    for (const std::uint32_t match : rest.first(bin.matches)) {
      const MatchScore& score = model.scores[match];
      terms[match] = {direction * (score.favourite_chance() - score.correct()), 1};
    }
    rest = rest.subspan(bin.matches);
  }
}

std::vector<Term> terms_of(Figure figure, const Graded& model,
                           std::span<const std::uint32_t> close) {
  std::vector<Term> terms(model.scores.size());
  const auto fill = [&](std::span<const std::uint32_t> matches,
                        double (MatchScore::*part)() const) {
    for (const std::uint32_t match : matches) terms[match] = {(model.scores[match].*part)(), 1};
  };
  switch (figure) {
    case Figure::accuracy:
      fill(model.order, &MatchScore::correct);
      break;
    case Figure::log_loss:
      fill(model.order, &MatchScore::log_loss);
      break;
    case Figure::brier:
      fill(model.order, &MatchScore::brier);
      break;
    case Figure::close_accuracy:
      fill(close, &MatchScore::correct);
      break;
    case Figure::calibration_error:
      fill_calibration_terms(model, terms);
      break;
    case Figure::pair_error:
      std::ranges::transform(model.scores, terms.begin(), [](const MatchScore& score) {
        return Term{0.5 * score.wrong_halves, static_cast<double>(score.pairs)};
      });
      break;
  }
  return terms;
}

double value_of(const FigureInfo& info, const Graded& model, std::span<const std::uint32_t> close) {
  return info.figure == Figure::close_accuracy ? accuracy_on(model, close) : model.card.*info.field;
}

double calibration_noise(const Scorecard& card) {
  if (card.reliability.empty()) return no_figure;
  double gaps = 0;
  for (const ReliabilityBin& bin : card.reliability) {
    const double variance = bin.predicted * (1 - bin.predicted) / static_cast<double>(bin.matches);
    gaps += std::sqrt(2 / std::numbers::pi * variance);
  }
  return gaps / static_cast<double>(card.reliability.size());
}

void estimate(const Graded& model, const Graded& first, std::span<const std::uint32_t> close,
              ComparedModel& result) {
  for (const FigureInfo& info : figure_infos) {
    std::vector<Term> terms = terms_of(info.figure, model, close);
    const double value = value_of(info, model, close);
    const double margin = margin_of(terms);
    const double high = info.is_share ? std::min(value + margin, 1.0) : value + margin;
    result.figures[info.figure] = {value, std::max(value - margin, 0.0), high};

    const std::vector<Term> first_terms = terms_of(info.figure, first, close);
    for (std::size_t match = 0; match < terms.size(); ++match) {
      terms[match].amount -= first_terms[match].amount;
    }
    const double gap = value - value_of(info, first, close);
    const double gap_margin = margin_of(std::move(terms));
    result.differences[info.figure] = {gap, gap - gap_margin, gap + gap_margin};
  }
}

std::vector<Graded> grade(std::span<const ModelScores> models, std::size_t first,
                          std::size_t count) {
  std::vector<Graded> graded;
  graded.reserve(models.size());
  for (const ModelScores& model : models) {
    graded.emplace_back(std::span(model.scores).subspan(first, count));
  }
  return graded;
}

}  // namespace

std::size_t close_game_judge(std::span<const ModelScores> models, std::size_t model) {
  const std::string& name = models[model].model;
  const std::size_t colon = name.find(':');
  const std::string partner =
      colon == std::string::npos ? name + ":allk-ev" : name.substr(0, colon);
  const auto found = std::ranges::find(models, partner, &ModelScores::model);
  if (found != models.end()) return static_cast<std::size_t>(found - models.begin());
  return model == 0 && models.size() > 1 ? 1 : 0;
}

std::vector<ComparedModel> compare_models(std::span<const ModelScores> models) {
  const std::vector<Graded> graded = grade(models, 0, models.front().scores.size());
  std::vector<ComparedModel> results(models.size());
  for (std::size_t model = 0; model < models.size(); ++model) {
    const std::size_t judge = close_game_judge(models, model);
    const std::span<const std::uint32_t> close = close_matches(graded[judge].order);
    ComparedModel& result = results[model];
    estimate(graded[model], graded.front(), close, result);
    result.model = models[model].model;
    result.card = graded[model].card;
    result.card.close_accuracy = result.figures[Figure::close_accuracy].value;
    result.close_by = models[judge].model;
    result.close_matches = close.size();
    result.calibration_noise = calibration_noise(result.card);
  }
  return results;
}

std::vector<Scorecard> score_period(std::span<const ModelScores> models, const Period& period) {
  const std::vector<Graded> graded = grade(models, period.first, period.count);
  std::vector<Scorecard> cards;
  for (std::size_t model = 0; model < models.size(); ++model) {
    const Graded& judge = graded[close_game_judge(models, model)];
    cards.emplace_back(graded[model].card).close_accuracy =
        accuracy_on(graded[model], close_matches(judge.order));
  }
  return cards;
}

}  // namespace teamskill
