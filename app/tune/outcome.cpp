#include "app/tune/outcome.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>

namespace teamskill {
namespace {

struct Figure {
  std::string_view name;
  double before;
  double after;
};

// Those that the history defines.
std::vector<Figure> figures_of(const TuneOutcome& outcome) {
  const ScoreSums& before = outcome.before.sums;
  const ScoreSums& after = outcome.after.sums;
  std::vector<Figure> figures{{"objective", outcome.before.loss, outcome.after.loss},
                              {"log_loss", before.log_loss(), after.log_loss()},
                              {"accuracy", before.accuracy(), after.accuracy()},
                              {"pair_error", before.pair_error(), after.pair_error()}};
  std::erase_if(figures, [](const Figure& figure) { return std::isnan(figure.before); });
  return figures;
}

toml::table typed_settings(const ModelSpec& spec) {
  toml::table table;
  for (const auto& [key, text] : spec.settings) {
    double number = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr == end) {
      table.insert(key, number);
    } else {
      table.insert(key, text);
    }
  }
  return table;
}

template <typename Printable>
std::string printed(Printable&& value) {
  std::ostringstream text;
  text << std::forward<Printable>(value) << '\n';
  return text.str();
}

}  // namespace

std::string outcome_table(const TuneOutcome& outcome) {
  std::string text = fmt::format("{}, fitted to matches {} to {}\n\n{:<20}{:>10}{:>10}\n",
                                 outcome.start.name, outcome.fitted_on.first + 1,
                                 outcome.fitted_on.end, "parameter", "before", "after");
  const auto out = std::back_inserter(text);
  for (const Parameter& parameter : outcome.parameters) {
    fmt::format_to(out, "{:<20}{:>10.4g}{:>10}\n", parameter.key, std::stod(parameter.value),
                   outcome.fitted.settings.at(parameter.key));
  }
  fmt::format_to(out, "\nOn the {} later matches, which the fit never saw:\n\n",
                 outcome.held_out.size());
  fmt::format_to(out, "{:<20}{:>10}{:>10}{:>10}\n", "figure", "before", "after", "change");
  for (const Figure& figure : figures_of(outcome)) {
    fmt::format_to(out, "{:<20}{:>10.4f}{:>10.4f}{:>+10.4f}\n", figure.name, figure.before,
                   figure.after, figure.after - figure.before);
  }
  if (!outcome.gained())
    text += "\nThe fit gained nothing there, so the file keeps the values from before.\n";
  return text;
}

std::string outcome_json(const TuneOutcome& outcome) {
  toml::table before;
  toml::table after;
  for (const Figure& figure : figures_of(outcome)) {
    before.insert(figure.name, figure.before);
    after.insert(figure.name, figure.after);
  }
  const toml::table report{{"model", outcome.start.name},
                           {"fitted_matches", static_cast<std::int64_t>(outcome.fitted_on.size())},
                           {"held_out_matches", static_cast<std::int64_t>(outcome.held_out.size())},
                           {"before", before},
                           {"after", after},
                           {"gained", outcome.gained()},
                           {"parameters", typed_settings(outcome.fitted)}};
  return printed(toml::json_formatter(report));
}

std::string outcome_config(const TuneOutcome& outcome, const ConfigTable& input) {
  const ModelSpec& spec = outcome.gained() ? outcome.fitted : outcome.start;
  toml::table root{{"model", spec.name}};
  if (!spec.preset.empty()) root.insert("preset", spec.preset);
  toml::table carried;
  for (const auto& [key, values] : input) {
    toml::array array;
    array.insert(array.end(), values.begin(), values.end());
    carried.insert(key, std::move(array));
  }
  if (!carried.empty()) root.insert("input", std::move(carried));

  // toml++ would print 0.1 with seventeen digits.
  std::string text = printed(root) + "\n[parameters]\n";
  for (const auto& [key, value] : typed_settings(spec)) {
    const auto* number = value.as_floating_point();
    text += number != nullptr ? fmt::format("{} = {}\n", key.str(), number->get())
                              : fmt::format("{} = {}", key.str(), printed(*value.as_string()));
  }
  return text;
}

}  // namespace teamskill
