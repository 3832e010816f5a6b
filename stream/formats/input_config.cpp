#include "stream/formats/input_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "stream/formats/json_plan.h"
#include "stream/formats/words.h"

namespace teamskill {
namespace {

using Values = std::vector<std::string>;

template <typename Value>
Status choose(Value& value, const Values& given,
              std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string words;
  for (const auto& [word, meaning] : choices) {
    if (given.size() == 1 && given.front() == word) {
      value = meaning;
      return {};
    }
    words += fmt::format("{}\"{}\"", words.empty() ? "" : " or ", word);
  }
  return Error{"must be " + words};
}

Status choose_flag(bool& flag, const Values& given) {
  return choose<bool>(flag, given, {{"true", true}, {"false", false}});
}

Status add_outcome_words(InputConfig& config, Outcome outcome, const Values& words) {
  for (const std::string& word : words) {
    if (config.outcome_words.try_emplace(lower_case(word), outcome).first->second != outcome) {
      return Error{fmt::format("gives {} a second meaning", in_quotes(word))};
    }
  }
  return {};
}

Status set(InputConfig& config, std::string_view key, const Values& values) {
  if (key == "lower_score_wins") return choose_flag(config.lower_score_wins, values);
  if (key == "refuse_uneven_teams") return choose_flag(config.refuse_uneven_teams, values);
  if (key == "outcomes.win") return add_outcome_words(config, Outcome::win, values);
  if (key == "outcomes.loss") return add_outcome_words(config, Outcome::loss, values);
  if (key == "outcomes.draw") return add_outcome_words(config, Outcome::draw, values);
  if (key == "decimal_mark")
    return choose<char>(config.decimal_mark, values, {{".", '.'}, {",", ','}});
  if (key == "date_order") {
    return choose<DateOrder>(
        config.date_order, values,
        {{"day-first", DateOrder::day_first}, {"month-first", DateOrder::month_first}});
  }
  const std::string field(key.substr(key.find('.') + 1));
  if (key == "anonymous_ids") {
    config.anonymous_ids = values;
  } else if (key.starts_with("mapping.")) {
    config.mapping[field] = values;
  } else if (key.starts_with("columns.")) {
    config.columns[field] = values;
  } else {
    return Error{
        "is not a setting; there are anonymous_ids, lower_score_wins, refuse_uneven_teams, "
        "date_order, decimal_mark, outcomes.{win,loss,draw}, mapping.* and columns.*"};
  }
  return {};
}

}  // namespace

Result<InputConfig> InputConfig::from_table(const std::map<std::string, Values>& table) {
  InputConfig config;
  for (const auto& [key, values] : table) {
    if (const Status status = set(config, key, values); !status) {
      return Error{fmt::format("input.{} {}", key, status.error().message)};
    }
  }
  if (const auto plan = JsonPlan::create(config.mapping, {}); !plan) {
    return Error{"input.mapping: " + plan.error().message};
  }
  return config;
}

}  // namespace teamskill
