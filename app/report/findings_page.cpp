#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/embedded_files.h"
#include "app/report/chart.h"
#include "app/report/findings.h"
#include "stream/formats/time_text.h"

namespace teamskill {
namespace {

constexpr std::size_t colours = 8;      // As many as the style sheet has.
constexpr std::size_t lines_shown = 5;  // More than this at once cannot be told apart.

std::string percent(double share) { return fmt::format("{:g}%", 100 * share); }
std::string plain(double value) { return fmt::format("{:g}", value); }

std::string section(std::string_view css_class, std::string_view title, std::string_view caption,
                    std::string_view body) {
  return fmt::format("<section class=\"{}\"><h2>{}</h2><p>{}</p>\n{}</section>\n", css_class,
                     escape_html(title), escape_html(caption), body);
}

std::string period_label(const Period& period) {
  return period.start == no_time ? fmt::format("{}", period.first + 1)
                                 : format_time(period.start).substr(0, 10);
}

class Page {
 public:
  explicit Page(const Findings& findings) : findings_(findings), models_(findings.models) {
    // The first model and then the best get the first colours, and are drawn from the start.
    std::vector<std::size_t> order(models_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order.begin() + 1, order.end(), {}, [&](std::size_t model) {
      return models_[model].figures[findings.leading_figure()].value;
    });
    standing_.resize(order.size());
    for (std::size_t place = 0; place < order.size(); ++place) standing_[order[place]] = place;
  }

  std::string html(const std::vector<ScoredPeriod>& timeline) const {
    const Scorecard& first = models_.front().card;
    std::string body = table();
    if (first.matches > 0) body += over_time(timeline);
    if (first.two_team_matches > 0) body += reliability() + close_games();
    if (first.matches > 0 && models_.size() > 1) body += differences();
    const std::string sources = escape_html(fmt::format("{}", fmt::join(findings_.sources, ", ")));
    return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Backtest of {0}</title>
<style>{1}{2}</style></head>
<body><header><h1>Backtest of {0}</h1>
<p>{3} of {4} matches scored, each forecast before its result was learned.</p>
<p class="verdict">{5}</p></header>
<main>{6}</main><footer>teamskill {7}</footer></body></html>
)",
                       sources, embedded_file("report/report.css").value_or(""), switches_css(),
                       first.matches, findings_.rated, escape_html(findings_.verdict()), body,
                       TEAMSKILL_VERSION);
  }

 private:
  std::string colour(std::size_t model) const {
    return fmt::format("colour{}", standing_[model] % colours);
  }
  std::string line_class(std::size_t model) const {
    return fmt::format("{} dash{} model{}", colour(model), standing_[model] / colours % 3, model);
  }

  std::string switches_css() const {
    std::string css;
    for (std::size_t model = 0; model < models_.size(); ++model) {
      css +=
          fmt::format("main:has(#show{0}:not(:checked)) .model{0} {{ display: none; }}\n", model);
    }
    return css;
  }

  std::string legend() const {
    std::string html = R"(<div class="legend">)";
    for (std::size_t model = 0; model < models_.size(); ++model) {
      html += fmt::format(R"(<label class="{}"><input type="checkbox" id="show{}"{}>{}</label>)",
                          colour(model), model, standing_[model] < lines_shown ? " checked" : "",
                          escape_html(models_[model].model));
    }
    return html + "</div>\n";
  }

  std::string cell(std::size_t model, const FigureInfo& info) const {
    const Estimate& figure = models_[model].figures[info.figure];
    const Estimate& gap = models_[model].differences[info.figure];
    std::string html = fmt::format("<td>{} <small>{}</small>", figure_text(info, figure.value),
                                   margin_text(info, figure));
    if (model > 0 && !std::isnan(gap.value)) {
      const std::string_view judgement = is_gain(info, gap) ? "better" : "worse";
      html += fmt::format(R"(<small class="gap {}">{} {}</small>)",
                          gap.excludes_zero() ? judgement : "", difference_text(info, gap.value),
                          margin_text(info, gap));
    }
    return html + "</td>";
  }

  std::string table() const {
    std::string html = R"(<div class="scroll"><table><thead><tr><th>Model</th>)";
    for (const FigureInfo& info : figure_infos) html += fmt::format("<th>{}</th>", info.title);
    html += "</tr></thead><tbody>\n";
    for (std::size_t model = 0; model < models_.size(); ++model) {
      html += fmt::format(R"(<tr><th class="{}">{}</th>)", colour(model),
                          escape_html(models_[model].model));
      for (const FigureInfo& info : figure_infos) html += cell(model, info);
      html += "</tr>\n";
    }
    std::string caption =
        "Higher is better for accuracy and close games, and lower for the rest. ± spans a 95% "
        "interval.";
    if (models_.size() > 1) {
      caption += fmt::format(
          " The second line is the difference from {} on the same matches: ▲ better or ▼ worse, "
          "where it is more than noise.",
          models_.front().model);
    }
    return section("wide", "Scores", caption, html + "</tbody></table></div>");
  }

  LineChart timeline_chart(const std::vector<ScoredPeriod>& timeline, Figure figure,
                           double width) const {
    constexpr double tick_spacing = 110;
    const FigureInfo& info = info_of(figure);
    const auto label = [&timeline](double point) {
      return period_label(timeline[static_cast<std::size_t>(point)].period);
    };
    LineChart chart{
        .x = {timeline.front().period.start == no_time ? "Scored match" : "Date", label},
        .y = {std::string(info.title), info.is_share ? percent : plain},
        .width = width};
    const std::size_t step = 1 + timeline.size() / static_cast<std::size_t>(width / tick_spacing);
    for (std::size_t point = 0; point < timeline.size(); point += step) {
      chart.x_ticks.push_back(static_cast<double>(point));
    }
    for (std::size_t model = 0; model < models_.size(); ++model) {
      ChartLine& line = chart.lines.emplace_back(ChartLine{line_class(model), {}});
      for (const auto& [period, cards] : timeline) {
        const double value = cards[model].*info.field;
        line.points.push_back(
            {static_cast<double>(line.points.size()), value,
             fmt::format("{}: {} over {} matches, {}", models_[model].model,
                         figure_text(info, value), cards[model].matches,
                         period.name.empty() ? period_label(period) : period.name)});
      }
    }
    return chart;
  }

  std::string over_time(const std::vector<ScoredPeriod>& timeline) const {
    const bool two_teams = findings_.leading_figure() == Figure::log_loss;
    const Period& first = timeline.front().period;
    const std::string caption =
        first.name.empty() ? fmt::format("Each point covers about {} matches.", first.count)
                           : "Each point is one event.";
    const LineChart chart =
        timeline_chart(timeline, two_teams ? Figure::accuracy : Figure::pair_error, 1000);
    std::string html =
        section("wide", chart.y.title + " over time", caption + " Tick the models to draw.",
                fmt::format(R"({}<div class="scroll">{}</div>)", legend(), draw(chart)));
    if (two_teams) {
      html += section("", "Log loss over time",
                      "Lower is better, and a coin toss scores 0.693. Unlike accuracy, it also "
                      "rewards being rightly sure.",
                      draw(timeline_chart(timeline, Figure::log_loss, 480)));
    }
    return html;
  }

  std::string reliability() const {
    LineChart chart{.x = {"Chance given to the favourite", percent},
                    .y = {"Share that the favourite won", percent},
                    .diagonal = true};
    for (std::size_t model = 0; model < models_.size(); ++model) {
      ChartLine& line = chart.lines.emplace_back(ChartLine{line_class(model), {}});
      for (const ReliabilityBin& bin : models_[model].card.reliability) {
        line.points.push_back(
            {bin.predicted, bin.observed,
             fmt::format("{}: said {:.1f}%, saw {:.1f}% over {} matches", models_[model].model,
                         100 * bin.predicted, 100 * bin.observed, bin.matches)});
      }
    }
    return section("", "Reliability",
                   "Forecasts in ten bins of equal count. A model below the dashed line is too "
                   "sure of itself.",
                   draw(chart));
  }

  std::string close_games() const {
    IntervalChart chart{{"Winners picked in close games", percent}, 0.5, {}};
    for (std::size_t index = 0; index < models_.size(); ++index) {
      const ComparedModel& model = models_[index];
      const Estimate& accuracy = model.figures[Figure::close_accuracy];
      chart.rows.push_back(
          {model.model, colour(index), accuracy,
           fmt::format("{:.1f}% of the {} matches that {} thought closest", 100 * accuracy.value,
                       model.close_matches, model.close_by)});
    }
    return section("", "Close games",
                   "The closest fifth of the matches, picked by a rival model where there is one. "
                   "The dashed line is a coin toss.",
                   draw(chart));
  }

  std::string differences() const {
    const FigureInfo& info = info_of(findings_.leading_figure());
    const std::string title = fmt::format("{} against {}", info.title, models_.front().model);
    IntervalChart chart{{title, info.is_share ? percent : plain}, 0, {}};
    for (std::size_t model = 1; model < models_.size(); ++model) {
      const Estimate& gap = models_[model].differences[info.figure];
      chart.rows.push_back(
          {models_[model].model, colour(model), gap,
           fmt::format("{} {}", difference_text(info, gap.value), margin_text(info, gap))});
    }
    return section("", title, "Left is better. A bar that crosses the dashed line could be noise.",
                   draw(chart));
  }

  const Findings& findings_;
  const std::vector<ComparedModel>& models_;
  std::vector<std::size_t> standing_;  // By model.
};

}  // namespace

std::string findings_page(const Findings& findings, const std::vector<ScoredPeriod>& timeline) {
  return Page(findings).html(timeline);
}

}  // namespace teamskill
