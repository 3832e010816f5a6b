#include "stream/formats/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace teamskill {
namespace {

struct Key {
  std::string_view name;  // One that ends in a dot takes the name of a tag or statistic.
  Scope scope;
  Field field;
};

constexpr std::array keys{
    Key{"id", Scope::event, Field::id},
    Key{"time", Scope::event, Field::time},
    Key{"mode", Scope::event, Field::mode},
    Key{"tags.", Scope::event, Field::tag},
    Key{"winner", Scope::event, Field::winner},
    Key{"result", Scope::event, Field::result},
    Key{"scores", Scope::event, Field::scores},
    Key{"draw", Scope::event, Field::draw},
    Key{"neutral", Scope::event, Field::neutral},
    Key{"teams", Scope::event, Field::teams},
    Key{"players", Scope::event, Field::players},
    Key{"team.players", Scope::team, Field::players},
    Key{"team.id", Scope::team, Field::team},
    Key{"team.side", Scope::team, Field::side},
    Key{"team.rank", Scope::team, Field::rank},
    Key{"team.outcome", Scope::team, Field::outcome},
    Key{"team.score", Scope::team, Field::score},
    Key{"player.id", Scope::player, Field::player},
    Key{"player.weight", Scope::player, Field::weight},
    Key{"player.quit", Scope::player, Field::quit},
    Key{"player.party", Scope::player, Field::party},
    Key{"player.stats", Scope::player, Field::stats},
    Key{"player.stats.", Scope::player, Field::stat},
    Key{"player.team", Scope::player, Field::team},
    Key{"player.side", Scope::player, Field::side},
    Key{"player.rank", Scope::player, Field::rank},
    Key{"player.outcome", Scope::player, Field::outcome},
    Key{"player.score", Scope::player, Field::score},
};

Result<Key> find_key(std::string_view name) {
  const auto* const key = std::ranges::find_if(keys, [&](const Key& known) {
    return known.name.ends_with('.') ? name.starts_with(known.name) && name != known.name
                                     : name == known.name;
  });
  if (key != keys.end()) return *key;
  std::string known = "placings, team.names, team.sides";
  for (const Key& other : keys) {
    known += fmt::format(", {}{}", other.name, other.name.ends_with('.') ? "NAME" : "");
  }
  return Error{fmt::format("{} is not a field; the fields are {}", in_quotes(name), known)};
}

Result<Layout::Roster> find_roster(const FieldPlaces& places, bool rows) {
  const bool flat = places.contains(rows ? "player.id" : "players");
  const bool listed = places.contains("teams");
  if (flat == places.contains("team.players") || (flat && listed)) {
    return Error{fmt::format("say where the players are with one of team.players, placings and {}",
                             rows ? "player.id" : "players")};
  }
  if (flat) return Layout::Roster::flat;
  return listed ? Layout::Roster::nested : Layout::Roster::fixed;
}

Status check_use(const Key& key, std::size_t place_count, const Layout& layout, bool rows) {
  const bool flat = layout.roster == Layout::Roster::flat;
  const bool of_team = key.field >= Field::team && key.field <= Field::score;
  const bool nests =
      key.scope == Scope::event ? key.field >= Field::teams : key.field == Field::stats;
  if (rows && nests) return Error{"has no meaning in CSV"};
  if (key.scope == Scope::team && flat) return Error{"needs team.players; use player.* instead"};
  if (key.scope == Scope::player && !flat && (rows || of_team)) {
    return Error{"needs a flat list of players; use team.* instead"};
  }
  if ((key.field == Field::result || key.field == Field::scores) && layout.fixed_teams != 2) {
    return Error{"needs exactly two places in team.players"};
  }
  const bool by_team = key.scope == Scope::team && layout.roster == Layout::Roster::fixed;
  const std::size_t wanted = by_team ? layout.fixed_teams : 1;
  if (place_count == wanted) return {};
  return Error{fmt::format("needs {} place(s), and has {}", wanted, place_count)};
}

// A team's players may be in several places, written "red 1|red 2".
void bind_fixed_team(Layout& layout, Field field, std::size_t team, std::string_view places) {
  for_each_part(places, '|', [&](std::string_view place) {
    layout.bindings.push_back({.place = std::string(place), .field = field, .team = team});
  });
}

}  // namespace

Result<Layout> Layout::create(const FieldPlaces& places, bool rows) {
  Layout layout;
  FieldPlaces fields = places;
  if (auto names = fields.extract("team.names")) layout.team_names = names.mapped();
  if (auto sides = fields.extract("team.sides")) layout.team_sides = sides.mapped();
  if (auto placings = fields.extract("placings")) {
    layout.in_finishing_order = true;
    if (!fields.try_emplace("team.players", placings.mapped()).second) {
      return Error{"placings takes the place of team.players; give only one of them"};
    }
  }
  for (const auto& field : fields) TEAMSKILL_TRY(find_key(field.first));

  const Result<Roster> roster = find_roster(fields, rows);
  TEAMSKILL_TRY(roster);
  layout.roster = *roster;
  if (layout.roster == Roster::fixed) {
    layout.fixed_teams = fields["team.players"].size();
    if (layout.fixed_teams < 2) return Error{"team.players needs a place for each team"};
  }
  if (layout.roster == Roster::flat && !(layout.team_names.empty() && layout.team_sides.empty())) {
    return Error{"team.names and team.sides need team.players"};
  }

  for (const auto& [name, list] : fields) {
    const Key key = *find_key(name);
    if (const Status use = check_use(key, list.size(), layout, rows); !use) {
      return Error{fmt::format("{} {}", name, use.error().message)};
    }
    if (key.scope == Scope::team && layout.roster == Roster::fixed) {
      for (std::size_t team = 0; team < list.size(); ++team) {
        bind_fixed_team(layout, key.field, team, list[team]);
      }
    } else {
      layout.bindings.push_back({.place = list.front(),
                                 .scope = key.scope,
                                 .field = key.field,
                                 .name = name.substr(key.name.size())});
    }
  }
  return layout;
}

FieldPlaces own_event_format() {
  return {{"id", {"/id"}},
          {"time", {"/time"}},
          {"mode", {"/mode"}},
          {"teams", {"/teams"}},
          {"team.players", {"/players"}},
          {"team.rank", {"/rank"}},
          {"team.outcome", {"/outcome"}},
          {"team.score", {"/score"}},
          {"team.side", {"/side"}},
          {"player.id", {"/id"}},
          {"player.weight", {"/weight"}},
          {"player.quit", {"/quit"}},
          {"player.party", {"/party"}},
          {"player.stats", {"/stats"}}};
}

}  // namespace teamskill
