#include "stream/formats/csv_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "stream/formats/words.h"

namespace teamskill {
namespace {

// Alternatives, the likeliest first. Only names that can hardly mean anything else belong here:
// `winner_rank`, for one, is usually a world ranking.
using Names = std::vector<std::string>;

class Guesser {
 public:
  explicit Guesser(const std::vector<std::string>& keys)
      : keys_(keys), known_(keys.begin(), keys.end()) {}

  FieldPlaces match_fields() {
    places_.clear();
    bind("id", {"matchid", "gameid", "matchuuid", "id", "uuid"});
    bind("time", {"datetime", "timestamp", "endtime", "endedat", "finishedat", "playedat", "date",
                  "matchdate", "gamedate", "dateplayed", "playedon", "starttime", "startedat",
                  "time", "matchtime", "createdat", "utcdate", "tourneydate"});
    const std::array<std::string, 2> date_then_time{"date", "time"};
    if (!std::ranges::search(keys_, date_then_time).empty()) places_["time"] = {"date|time"};
    bind("mode", {"mode", "gamemode", "gametype", "playlist", "queue"});
    bind("neutral", {"neutral", "neutralsite", "neutralvenue", "isneutral"});
    bind("draw", {"isdraw", "drawn", "tied"});
    return places_;
  }

  FieldPlaces all_fields() {
    const bool found = sides({{"home"}, {"away", "visitor"}}) || sides({{"white"}, {"black"}}) ||
                       sides({{"red"}, {"blue"}}) || numbered_teams() || winner_and_loser() ||
                       finishers() || one_row_a_player();
    return found ? places_ : match_fields();
  }

 private:
  std::string find(const Names& names) const {
    const auto name =
        std::ranges::find_if(names, [&](const auto& n) { return known_.contains(n); });
    return name == names.end() ? "" : *name;
  }

  bool bind(const std::string& field, const Names& names) {
    const std::string column = find(names);
    if (!column.empty()) places_[field] = {column};
    return !column.empty();
  }

  // Such as "homescore" or "scorehome", from the team's word and the attribute's.
  std::string find_of_team(const Names& team, const Names& attributes) const {
    for (const std::string& attribute : attributes) {
      for (const std::string& word : team) {
        std::string column = find({word + attribute, attribute + word});
        if (!column.empty()) return column;
      }
    }
    return "";
  }

  bool bind_teams(const std::string& field, const std::vector<Names>& teams,
                  const Names& attributes) {
    Names columns;
    for (const Names& team : teams) {
      if (columns.emplace_back(find_of_team(team, attributes)).empty()) return false;
    }
    places_[field] = columns;
    return true;
  }

  // One column, or several such as "team1player1|team1player2".
  std::string find_roster(const Names& team) const {
    std::string members;
    for (int number = 1;; ++number) {
      Names names;
      for (const std::string& word : team) {
        names.push_back(fmt::format("{}player{}", word, number));
        names.push_back(fmt::format("{}p{}", word, number));
        if (!is_digit(word.back())) names.push_back(fmt::format("{}{}", word, number));
      }
      const std::string column = find(names);
      if (column.empty()) break;
      members += (number == 1 ? "" : "|") + column;
    }
    if (!members.empty()) return members;
    return find_of_team(
        team, {"players", "playerid", "teamid", "id", "", "team", "player", "name", "teamname"});
  }

  bool bind_rosters(const std::string& field, const std::vector<Names>& teams) {
    match_fields();
    Names& rosters = places_[field];
    for (const Names& team : teams) rosters.push_back(find_roster(team));
    return teams.size() >= 2 && std::ranges::count(rosters, "") == 0;
  }

  bool bind_scores(const std::vector<Names>& teams) {
    return bind_teams("team.score", teams, {"score", "points", "goals", "pts", "teamscore"});
  }

  bool bind_results(const std::vector<Names>& teams) {
    bind_teams("team.id", teams, {"", "team", "name", "teamname", "player"});
    const bool scored = bind_scores(teams);
    const bool two = teams.size() == 2;
    return bind_teams("team.rank", teams, {"place", "placement", "position"}) ||
           bind_teams("team.outcome", teams, {"outcome", "result", "won", "win"}) ||
           bind("winner", {"winner", "winningteam", "winnername", "winnerid"}) ||
           (two && bind("result", {"result", "outcome", "ftr"})) || scored ||
           (two && bind("scores", {"score", "scores", "finalscore", "ft"}));
  }

  bool sides(const std::vector<Names>& teams) {
    if (!bind_rosters("team.players", teams) || !bind_results(teams)) return false;
    places_["team.sides"] = {teams[0].front(), teams[1].front()};
    return true;
  }

  // The teams that `words_for` describes, from the first until one has no column.
  template <typename Words>
  std::vector<Names> teams_present(const Words& words_for) const {
    std::vector<Names> teams;
    while (!find_roster(words_for(teams.size() + 1)).empty()) {
      teams.push_back(words_for(teams.size() + 1));
    }
    return teams;
  }

  bool numbered_teams() {
    const std::vector<Names> teams = teams_present([](std::size_t number) {
      Names marks{std::to_string(number)};
      if (number <= 2)
        marks.insert(marks.end(), {number == 1 ? "a" : "b", number == 1 ? "one" : "two"});
      Names words;
      for (const std::string& mark : marks) {
        for (const char* noun : {"team", "player", "p", "t", ""}) words.push_back(noun + mark);
      }
      return words;
    });
    if (!bind_rosters("team.players", teams) || !bind_results(teams)) return false;
    for (std::size_t i = 1; i <= teams.size(); ++i)
      places_["team.names"].push_back(std::to_string(i));
    return true;
  }

  bool winner_and_loser() {
    const std::vector<Names> teams{{"winner", "winners", "winning", "w"},
                                   {"loser", "losers", "losing", "l"}};
    if (!bind_rosters("placings", teams)) return false;
    bind_scores(teams);
    bind("draw", {"draw", "tie"});
    return true;
  }

  bool finishers() {
    const std::vector<Names> teams = teams_present([](std::size_t place) {
      constexpr std::array endings{"th", "st", "nd", "rd"};
      constexpr std::array spelled{"first", "second",  "third",  "fourth", "fifth",
                                   "sixth", "seventh", "eighth", "ninth",  "tenth"};
      const bool irregular = place % 10 <= 3 && place % 100 / 10 != 1;
      const std::string ordinal = fmt::format("{}{}", place, endings[irregular ? place % 10 : 0]);
      Names words{ordinal, ordinal + "place", fmt::format("place{}", place)};
      if (place <= spelled.size()) {
        words.insert(words.end(), {spelled[place - 1], std::string(spelled[place - 1]) + "place"});
      }
      return words;
    });
    if (!bind_rosters("placings", teams)) return false;
    bind_scores(teams);
    return true;
  }

  bool one_row_a_player() {
    match_fields();
    if (!bind("player.id", {"playerid", "userid", "accountid", "player", "playername", "user",
                            "username", "driver", "name"})) {
      return false;
    }
    bind("id", {"matchid", "gameid", "matchuuid", "raceid", "match", "game", "race"});
    bind("player.team", {"teamid", "team", "teamname", "side"});
    bind("player.side", {"side"});
    bind("player.weight", {"weight"});
    bind("player.quit", {"quit", "leaver", "abandoned"});
    bind("player.party", {"partyid", "party"});
    for (const char* stat : {"kills", "deaths", "assists"}) {
      bind(std::string("player.stats.") + stat, {stat});
    }
    const bool scored = bind("player.score", {"teamscore", "score", "points"});
    return bind("player.outcome", {"win", "won", "outcome", "result", "iswinner", "victory"}) ||
           bind("winner", {"winningteam", "winner"}) ||
           bind("player.rank", {"placement", "place", "position", "finish", "rank"}) || scored;
  }

  const std::vector<std::string>& keys_;
  std::set<std::string> known_;
  FieldPlaces places_;
};

}  // namespace

std::string column_key(std::string_view name) {
  std::string key;
  for (const char c : lower_case(name)) {
    if (is_digit(c) || (c >= 'a' && c <= 'z') || (c & 0x80) != 0) key += c;
  }
  return key.empty() ? std::string(name) : key;
}

FieldPlaces guess_columns(const std::vector<std::string>& keys, const FieldPlaces& given) {
  const bool roster_given =
      given.contains("team.players") || given.contains("placings") || given.contains("player.id");
  Guesser guesser(keys);
  FieldPlaces places = roster_given ? guesser.match_fields() : guesser.all_fields();
  for (const auto& [field, columns] : given) {
    // A column that was given one meaning is not guessed to have another.
    for (const std::string& column : columns) {
      std::erase_if(places, [&](const auto& guess) {
        return !given.contains(guess.first) && guess.second == Names{column_key(column)};
      });
    }
    places[field] = columns;
    if (columns == Names{""}) places.erase(field);
  }
  return places;
}

}  // namespace teamskill
