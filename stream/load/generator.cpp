#include "stream/load/generator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "stream/formats/time_text.h"
#include "stream/records/values.h"

namespace teamskill {
namespace {

constexpr TimeMs first_match_time = 1'704'067'200'000;  // 2024-01-01.
constexpr std::size_t player_id_room = id_bytes_max + value_room_bytes;

// Five minutes apart, or closer if need be to fit in a year, so that no time lies in the future.
TimeMs match_time(std::uint64_t index, std::uint64_t matches) {
  constexpr double year_seconds = 365 * 86'400;
  const double step_seconds = std::min(300.0, year_seconds / static_cast<double>(matches));
  return first_match_time + 1000 * static_cast<TimeMs>(static_cast<double>(index) * step_seconds);
}

std::string ordinal(std::size_t place) {
  constexpr std::array<std::string_view, 4> endings{"th", "st", "nd", "rd"};
  const bool teen = place % 100 / 10 == 1;
  return fmt::format("{}{}", place, endings[teen || place % 10 > 3 ? 0 : place % 10]);
}

}  // namespace

Result<Generator> Generator::create(const GeneratorOptions& options) {
  if (options.id_bytes > id_bytes_max) {
    return Error{fmt::format("--id-bytes must be at most {}", id_bytes_max)};
  }
  Result<std::unique_ptr<Scenario>> scenario = make_scenario(options.scenario);
  if (!scenario) return scenario.error();
  return Generator(options, std::move(*scenario));
}

Generator::Generator(const GeneratorOptions& options, std::unique_ptr<Scenario> scenario)
    : options_(options), scenario_(std::move(scenario)) {}

char* Generator::put_player_id(char* at, PlayerNumber player) const {
  if (options_.scenario.kind == ScenarioKind::book && player == improving_player) {
    return put(at, "elliot");
  }
  *at++ = 'p';
  char* const end = put_integer(at, player);
  const auto bytes = static_cast<std::uint64_t>(end - at) + 1;
  if (bytes >= options_.id_bytes) return end;
  const std::size_t zeros = options_.id_bytes - bytes;
  std::copy_backward(at, end, end + zeros);
  std::fill_n(at, zeros, '0');
  return end + zeros;
}

void Generator::name_players() {
  names_.clear();
  char* at = name_text_.room(list_.seats.size() * player_id_room);
  for (const Seat& seat : list_.seats) {
    char* const end = put_player_id(at, seat.player);
    names_.push_back({.data = at, .size = static_cast<std::uint32_t>(end - at)});
    at = end;
  }
}

bool Generator::append_match(TextBuffer& out) {
  if (written_ == options_.scenario.matches && !options_.endless) return false;
  scenario_->play(list_);
  Match& match = list_.matches.front();
  if (!options_.endless) match.time = match_time(written_, options_.scenario.matches);
  name_players();

  // With the seed in the id, two streams can go into one pool without conflicts.
  id_.clear();
  id_.append('m');
  append_integer(id_, options_.scenario.seed);
  id_.append('-');
  append_integer(id_, ++written_);

  if (options_.csv) {
    if (written_ == 1) append_csv_header(out);
    append_csv_row(out);
  } else {
    events_.append(out, list_, match, id_.view(), names_);
  }
  out.append('\n');
  return true;
}

bool Generator::csv_has_scores() const {
  return list_.teams.size() == 2 && !std::isnan(list_.teams.front().score);
}

void Generator::append_csv_header(TextBuffer& out) const {
  out.append(options_.endless ? "id" : "id,time");
  if (list_.matches.front().mode != no_label) out.append(",mode");
  if (csv_has_scores()) {
    out.append(",team1,team2,score1,score2");
  } else {
    for (std::size_t place = 1; place <= list_.teams.size(); ++place) {
      out.append(',');
      out.append(ordinal(place));
    }
  }
  out.append('\n');
}

void Generator::append_csv_row(TextBuffer& out) {
  const Match& match = list_.matches.front();
  out.append(id_.view());
  if (match.time != no_time) out.keep(write_time(put(out.room(value_room_bytes), ","), match.time));
  if (match.mode != no_label) {
    out.append(',');
    out.append(list_.labels[match.mode]);
  }
  if (!csv_has_scores()) {
    std::ranges::sort(list_.teams, {},
                      [](const Team& team) { return std::pair(team.rank, team.listed); });
  }
  for (const Team& team : list_.teams) {
    for (std::uint32_t member = 0; member < team.size; ++member) {
      out.append(member == 0 ? ',' : '|');
      out.append(names_[team.first_seat + member].text());
    }
  }
  if (!csv_has_scores()) return;
  for (const Team& team : list_.teams) {
    out.append(',');
    append_number(out, team.score);
  }
}

void Generator::append_truth(TextBuffer& out, PlayerNumber player) const {
  Truth truth;
  scenario_->reveal(player, truth);
  constexpr std::size_t line_room = 4 * player_id_room;
  for (const TrueSkillStep& step : truth.skills) {
    char* at = put_player_id(put(out.room(line_room), R"({"player":")"), step.player);
    at = put_number(put(at, R"(","skill":)"), step.skill);
    out.keep(put(put_integer(put(at, R"(,"from_match":)"), step.from_match), "}\n"));
  }
  for (const TrueSynergy& pair : truth.synergies) {
    char* at = put_player_id(put(out.room(line_room), R"({"players":[")"), pair.first);
    at = put_player_id(put(at, R"(",")"), pair.second);
    out.keep(put(put_number(put(at, R"("],"synergy":)"), pair.synergy), "}\n"));
  }
}

}  // namespace teamskill
