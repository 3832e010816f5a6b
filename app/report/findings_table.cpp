#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/report/findings.h"
#include "app/terminal.h"

namespace teamskill {
namespace {

using Row = std::vector<std::string>;

std::size_t characters(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], characters(row[column]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      text.append(row[column]).append(widths[column] + 2 - characters(row[column]), ' ');
    }
    text.append(row.back()).push_back('\n');
  }
  return text;
}

// `leading`, then a cell for each figure that some match defines.
Row row_of(const Findings& findings, Row leading, const auto& cell) {
  const ComparedModel& first = findings.models.front();
  for (const FigureInfo& info : figure_infos) {
    // Between two teams, the pair error only repeats the accuracy.
    const bool repeats =
        info.figure == Figure::pair_error && first.card.matches == first.card.two_team_matches;
    if (!repeats && !std::isnan(first.figures[info.figure].value)) leading.push_back(cell(info));
  }
  return leading;
}

Row header(const Findings& findings, Row leading) {
  return row_of(findings, std::move(leading),
                [](const FigureInfo& info) { return std::string(info.title); });
}

std::string with_margin(std::string value, const FigureInfo& info, const Estimate& estimate) {
  const std::string margin = margin_text(info, estimate);
  return margin.empty() ? value : value.append(" ").append(margin);
}

std::string scores_table(const Findings& findings) {
  std::vector<Row> rows{header(findings, {"Model", "Matches"})};
  for (const ComparedModel& model : findings.models) {
    rows.push_back(row_of(findings, {model.model, std::to_string(model.card.matches)},
                          [&](const FigureInfo& info) {
                            const Estimate& figure = model.figures[info.figure];
                            return with_margin(figure_text(info, figure.value), info, figure);
                          }));
  }
  return aligned(rows);
}

std::string differences_table(const Findings& findings) {
  std::vector<Row> rows{header(findings, {"Against " + findings.models.front().model})};
  for (const ComparedModel& model : std::span(findings.models).subspan(1)) {
    rows.push_back(row_of(findings, {model.model}, [&](const FigureInfo& info) {
      const Estimate& gap = model.differences[info.figure];
      const std::string text = with_margin(difference_text(info, gap.value), info, gap);
      return gap.excludes_zero() ? text + (is_gain(info, gap) ? " better" : " worse") : text;
    }));
  }
  return aligned(rows);
}

std::string events_table(const Findings& findings) {
  std::vector<Row> rows{header(findings, {"Event", "Model", "Matches"})};
  for (const ScoredPeriod& event : findings.events) {
    for (std::size_t model = 0; model < event.cards.size(); ++model) {
      const Scorecard& card = event.cards[model];
      rows.push_back(
          row_of(findings,
                 {printable(event.period.name), findings.models[model].model,
                  std::to_string(card.matches)},
                 [&](const FigureInfo& info) { return figure_text(info, card.*info.field); }));
    }
  }
  return aligned(rows);
}

}  // namespace

std::string findings_table(const Findings& findings) {
  std::string text;
  if (!findings.events.empty()) text += events_table(findings) + '\n';
  text += scores_table(findings);
  if (findings.models.size() > 1 && findings.models.front().card.matches > 0) {
    text += '\n' + differences_table(findings);
    text += "± spans a 95% interval. Each difference is taken on the same matches.\n";
  }
  if (const std::string verdict = findings.verdict(); !verdict.empty()) {
    text += fmt::format("\n{}\n", verdict);
  }
  return text;
}

}  // namespace teamskill
