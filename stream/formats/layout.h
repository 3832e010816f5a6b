// Which place in an event or a row holds which field. JSON mappings and CSV columns share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/input_config.h"
#include "stream/formats/match_draft.h"

namespace teamskill {

// What a place is relative to.
enum class Scope : std::uint8_t { event, team, player };

struct Binding {
  static constexpr std::size_t current_team = SIZE_MAX;

  std::string place;  // A JSON pointer or a column's name.
  Scope scope = Scope::event;
  Field field = Field::id;
  std::size_t team = current_team;
  std::string name{};  // Of a tag or statistic.
};

struct Layout {
  enum class Roster : std::uint8_t {
    nested,  // A list of teams, each with its players.
    fixed,   // Each team has places of its own.
    flat,    // A list of players, each naming a team.
  };

  // `rows` is for CSV, where a flat roster is the rows themselves and nothing nests.
  static Result<Layout> create(const FieldPlaces& places, bool rows);

  // Adds the next team to a draft, with the name and side that its position gives it.
  TeamDraft& add_team(MatchDraft& draft) const {
    const std::size_t position = draft.teams.size();
    TeamDraft& team = draft.teams.emplace_back();
    if (in_finishing_order) team.rank = static_cast<double>(position + 1);
    if (position < team_names.size()) team.alias = team_names[position];
    if (position < team_sides.size()) team.side = team_sides[position];
    return team;
  }

  // Readies an empty draft.
  void begin(MatchDraft& draft) const {
    draft.flat = roster == Roster::flat;
    for (std::size_t i = 0; i < fixed_teams; ++i) add_team(draft);
  }

  Roster roster = Roster::nested;
  std::size_t fixed_teams = 0;
  bool in_finishing_order = false;
  std::vector<Binding> bindings;
  std::vector<std::string> team_names;
  std::vector<std::string> team_sides;
};

// Our own event format, as a mapping.
[[nodiscard]] FieldPlaces own_event_format();

}  // namespace teamskill
