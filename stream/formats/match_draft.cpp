#include "stream/formats/match_draft.h"

#include <optional>
#include <utility>

namespace teamskill {
namespace {

constexpr const char* a_number = "a number within 1e15 of zero";
constexpr const char* a_flag = "true or false";

template <typename Value, typename Parsed>
[[gnu::always_inline]] inline const char* assign(Value& value, const std::optional<Parsed>& parsed,
                                                 const char* expected) {
  if (!parsed) return expected;
  value = *parsed;
  return nullptr;
}

std::optional<std::pair<double, double>> parse_scores(std::string_view text, NumberStyle style) {
  for (const std::string_view dash : {"-", ":", "–"}) {
    const std::size_t at = text.find(dash, 1);
    if (at == std::string_view::npos) continue;
    const auto first = parse_number(text.substr(0, at), style);
    const auto second = parse_number(text.substr(at + dash.size()), style);
    if (first && second) return std::pair(*first, *second);
  }
  return std::nullopt;
}

Outcome parse_result(std::string_view text, const InputConfig& config, NumberStyle style) {
  const Outcome outcome = parse_outcome(text, config.outcome_words);
  if (outcome != Outcome::none) return outcome;
  if (same_ignoring_case(text, "h") || same_ignoring_case(text, "home")) return Outcome::win;
  if (same_ignoring_case(text, "a") || same_ignoring_case(text, "away")) return Outcome::loss;
  const auto scores = parse_scores(text, style);
  if (!scores) return Outcome::none;
  if (scores->first == scores->second) return Outcome::draw;
  return scores->first > scores->second ? Outcome::win : Outcome::loss;
}

Outcome opposite(Outcome outcome) {
  if (outcome == Outcome::none || outcome == Outcome::draw) return outcome;
  return outcome == Outcome::win ? Outcome::loss : Outcome::win;
}

// Standings also write 2nd, and T3 or =3 for a tie.
std::optional<double> parse_placing(std::string_view text, NumberStyle style) {
  if (text.starts_with('T') || text.starts_with('=')) text.remove_prefix(1);
  for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
    if (text.ends_with(ending)) text.remove_suffix(ending.size());
  }
  return parse_number(text, style);
}

std::optional<double> parse_weight(std::string_view text, NumberStyle style) {
  const bool percent = text.ends_with('%');
  std::optional<double> weight = parse_number(text.substr(0, text.size() - percent), style);
  if (weight && percent) *weight /= 100;
  return weight && *weight >= 0 && *weight <= 1 ? weight : std::nullopt;
}

}  // namespace

const char* MatchDraft::set_epoch(std::string_view text) {
  const std::optional<double> number = parse_number(text);
  return assign(time, number ? time_from_epoch(*number) : std::nullopt,
                "epoch seconds or milliseconds, up to the year 9999");
}

const char* MatchDraft::set_any(const Target& target, std::string_view text,
                                const Spelling& spelling) {
  const InputConfig& config = spelling.config;
  const NumberStyle style = spelling.numbers;
  switch (target.field) {
    case Field::id:
      store(id, text);
      break;
    case Field::time:
      if (text.empty()) break;
      return assign(time, parse_time(text, spelling.date_order),
                    "a date, an RFC 3339 time, or epoch seconds or milliseconds");
    case Field::mode:
      store(mode, text);
      break;
    case Field::tag:
      for (std::size_t i = 0; i < tags.size(); ++i) {
        if (config.tags[i] == target.name) tags[i] = text;
      }
      break;
    case Field::winner:
      store(winner, text);
      break;
    case Field::result:
      teams[0].outcome = parse_result(text, config, style);
      teams[1].outcome = opposite(teams[0].outcome);
      if (teams[0].outcome == Outcome::none) winner = text;
      break;
    case Field::scores: {
      auto both = std::tie(teams[0].score, teams[1].score);
      return assign(both, parse_scores(text, style), "two scores such as 3-1");
    }
    case Field::draw:
      return assign(drawn, parse_flag(text), a_flag);
    case Field::neutral:
      return assign(neutral, parse_flag(text), a_flag);
    case Field::team:
      store(teams[target.team].name, text);
      break;
    case Field::side:
      store(teams[target.team].side, text);
      break;
    case Field::rank:
      if (assign(teams[target.team].rank, parse_number(text, style), a_number) == nullptr) break;
      return assign(teams[target.team].rank, parse_placing(text, style), a_number);
    case Field::outcome:
      teams[target.team].outcome = parse_outcome(text, config.outcome_words);
      return teams[target.team].outcome == Outcome::none ? "win, loss or draw" : nullptr;
    case Field::score:
      return assign(teams[target.team].score, parse_number(text, style), a_number);
    case Field::player:
      store(players.back().id, text);
      break;
    case Field::weight:
      return assign(extras().weight, parse_weight(text, style), "a number from 0 to 1");
    case Field::quit:
      return assign(extras().quit, parse_flag(text), a_flag);
    case Field::party:
      store(extras().party, text);
      break;
    case Field::stat: {
      const std::optional<double> value = parse_number(text, style);
      if (!value) return a_number;
      StatDraft& stat = stats.emplace_back();
      stat.name = target.name;
      stat.value = static_cast<float>(*value) + 0.0F;
      ++extras().stat_count;
      break;
    }
    case Field::teams:
    case Field::players:
    case Field::stats:
      return "a list";
  }
  return nullptr;
}

}  // namespace teamskill
