#include "app/http/queries.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "stream/formats/time_text.h"

namespace teamskill {
namespace {

using Array = simdjson::dom::array;
using Element = simdjson::dom::element;

Error within(std::string_view list, std::size_t index, const Error& error) {
  return {fmt::format("{}[{}]{}", list, index, error.message)};
}

Result<Element> parse_object(simdjson::dom::parser& parser, const std::string& body) {
  Element root;
  if (const simdjson::error_code error = parser.parse(body).get(root)) {
    return Error{fmt::format("the body is not JSON: {}", simdjson::error_message(error))};
  }
  if (!root.is_object()) return Error{"the body must be a JSON object"};
  return root;
}

std::optional<Element> member(Element object, std::string_view key) {
  Element value;
  if (object[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return value;
}

// An error's message is to follow the name of the field.
Result<std::string> read_id(Element value) {
  if (value.is_int64()) return std::to_string(std::int64_t(value));
  if (value.is_uint64()) return std::to_string(std::uint64_t(value));
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS || text.empty() || text.size() > id_bytes_max) {
    return Error{fmt::format(": expected an integer or a string of 1 to {} bytes", id_bytes_max)};
  }
  return std::string(text);
}

Result<Array> read_list(std::optional<Element> value, std::string_view name, std::size_t size_max) {
  Array list;
  if (!value || value->get(list) != simdjson::SUCCESS) {
    return Error{fmt::format("{}: expected a list", name)};
  }
  if (list.size() > size_max)
    return Error{fmt::format("{}: at most {} are allowed", name, size_max)};
  return list;
}

// A player is an id, or as in an event, an object that has one.
Result<std::vector<std::string>> read_players(std::optional<Element> value, std::string_view name,
                                              std::size_t size_max) {
  const Result<Array> list = read_list(value, name, size_max);
  TEAMSKILL_TRY(list);
  std::vector<std::string> players;
  players.reserve(list->size());
  for (const Element player : *list) {
    Result<std::string> id = read_id(member(player, "id").value_or(player));
    if (!id) return within(name, players.size(), id.error());
    players.push_back(std::move(*id));
  }
  return players;
}

Status read_number(Element object, std::string_view key, double& number) {
  const std::optional<Element> value = member(object, key);
  if (!value || value->get(number) == simdjson::SUCCESS) return {};
  return Error{fmt::format("{}: expected a number", key)};
}

Status read_count(Element object, std::string_view key, std::size_t& count) {
  auto number = static_cast<double>(count);
  if (!read_number(object, key, number) || number < 0 || number != std::floor(number)) {
    return Error{fmt::format("{}: expected a whole number", key)};
  }
  count = static_cast<std::size_t>(std::min(number, 1e9));
  return {};
}

Status read_at(Element object, TimeMs& at) {
  const std::optional<Element> value = member(object, "at");
  if (!value) return {};
  const std::optional<TimeMs> time = value->is_string()   ? parse_time(std::string_view(*value))
                                     : value->is_number() ? time_from_epoch(double(*value))
                                                          : std::nullopt;
  if (!time) return Error{"at: expected a time such as 2026-05-01T12:00:00Z"};
  at = *time;
  return {};
}

// Completes entrants whose names have been read.
Status read_occasion(Element object, std::span<const std::string> anonymous, Entrants& entrants) {
  std::vector<std::string_view> names(entrants.names.begin(), entrants.names.end());
  std::ranges::sort(names);
  const auto twice = std::ranges::adjacent_find(names, [&](std::string_view a, std::string_view b) {
    return a == b && std::ranges::find(anonymous, a) == anonymous.end();
  });
  if (twice != names.end()) return Error{fmt::format("player \"{}\" is listed twice", *twice)};
  entrants.parties.resize(names.size());

  if (const std::optional<Element> value = member(object, "mode")) {
    Result<std::string> mode = read_id(*value);
    if (!mode) return Error{"mode" + mode.error().message};
    entrants.mode = std::move(*mode);
  }
  return read_at(object, entrants.at);
}

Status add_party(std::span<const std::string> members, BalanceQuery& query) {
  Entrants& entrants = query.entrants;
  Party& party = query.request.parties.emplace_back();
  for (const std::string& name : members) {
    const auto namesakes = std::ranges::equal_range(entrants.names, name);
    if (namesakes.empty()) return Error{fmt::format(": \"{}\" is not among the players", name)};
    const auto first = entrants.parties.begin() + (namesakes.begin() - entrants.names.begin());
    const auto free = std::find(first, first + std::ssize(namesakes), "");
    if (free == first + std::ssize(namesakes)) {
      return Error{fmt::format(": \"{}\" is already in a party", name)};
    }
    *free = std::to_string(query.request.parties.size());
    party.push_back(static_cast<Entrant>(free - entrants.parties.begin()));
  }
  return {};
}

// Parties come as lists in `parties`, or as in an event, by the `party` of each player.
Status read_parties(Element root, BalanceQuery& query) {
  if (const std::optional<Element> value = member(root, "parties")) {
    const Result<Array> parties = read_list(value, "parties", matchup_players_max);
    TEAMSKILL_TRY(parties);
    for (const Element party : *parties) {
      const std::size_t index = query.request.parties.size();
      const auto members =
          read_players(member(party, "players").value_or(party), "", matchup_players_max);
      const Status added = members ? add_party(*members, query) : members.error();
      if (!added) return within("parties", index, added.error());
    }
  }
  std::map<std::string, std::vector<std::string>> labelled;
  for (const Element player : Array(root["players"])) {
    const std::optional<Element> value = member(player, "party");
    if (!value) continue;
    const Result<std::string> label = read_id(*value);
    if (!label) return Error{"players: party" + label.error().message};
    labelled[*label].push_back(*read_id(*member(player, "id")));
  }
  for (const auto& [label, members] : labelled) {
    if (const Status added = add_party(members, query); !added) {
      return Error{"players" + added.error().message};
    }
  }
  return {};
}

// An error's message is to follow the ticket's place.
Status read_ticket(Element value, MatchmakeQuery& query) {
  auto players = read_players(member(value, "players"), ".players", matchup_players_max);
  TEAMSKILL_TRY(players);
  if (query.entrants.names.size() + players->size() > queued_players_max) {
    return Error{fmt::format(": the tickets may hold at most {} players", queued_players_max)};
  }
  Ticket& ticket = query.tickets.emplace_back();
  for (std::string& name : *players) {
    ticket.players.push_back(static_cast<Entrant>(query.entrants.names.size()));
    query.entrants.names.push_back(std::move(name));
    query.entrants.parties.push_back(players->size() > 1 ? std::to_string(query.tickets.size())
                                                         : "");
  }
  if (const Status read = read_number(value, "waited_seconds", ticket.waited_seconds); !read) {
    return Error{"." + read.error().message};
  }
  const std::optional<Element> given = member(value, "id");
  Result<std::string> id = given ? read_id(*given) : std::string();
  if (!id) return Error{".id" + id.error().message};
  query.ticket_ids.push_back(std::move(*id));
  return {};
}

}  // namespace

Result<TimeMs> parse_at(const std::string& body) {
  simdjson::dom::parser parser;
  TimeMs at = no_time;
  // What else may be wrong with the body is for the event decoder to say.
  if (const Result<Element> root = parse_object(parser, body)) TEAMSKILL_TRY(read_at(*root, at));
  return at;
}

Result<LookupQuery> parse_lookup(const std::string& body) {
  simdjson::dom::parser parser;
  const Result<Element> root = parse_object(parser, body);
  TEAMSKILL_TRY(root);
  auto players = read_players(member(*root, "players"), "players", lookup_players_max);
  TEAMSKILL_TRY(players);
  LookupQuery query{std::move(*players)};
  TEAMSKILL_TRY(read_at(*root, query.at));
  return query;
}

Result<BalanceQuery> parse_balance(const std::string& body,
                                   std::span<const std::string> anonymous) {
  simdjson::dom::parser parser;
  const Result<Element> root = parse_object(parser, body);
  TEAMSKILL_TRY(root);
  auto players = read_players(member(*root, "players"), "players", matchup_players_max);
  TEAMSKILL_TRY(players);
  BalanceQuery query;
  query.request.players = players->size();
  query.entrants.names = std::move(*players);
  std::ranges::sort(query.entrants.names);
  TEAMSKILL_TRY(read_occasion(*root, anonymous, query.entrants));
  TEAMSKILL_TRY(read_parties(*root, query));
  TEAMSKILL_TRY(read_count(*root, "teams", query.request.teams));
  TEAMSKILL_TRY(read_count(*root, "limit", query.request.splits));
  return query;
}

Result<MatchmakeQuery> parse_matchmake(const std::string& body,
                                       std::span<const std::string> anonymous) {
  simdjson::dom::parser parser;
  const Result<Element> root = parse_object(parser, body);
  TEAMSKILL_TRY(root);
  const Result<Array> tickets = read_list(member(*root, "tickets"), "tickets", queued_players_max);
  TEAMSKILL_TRY(tickets);
  MatchmakeQuery query;
  for (const Element ticket : *tickets) {
    const std::size_t index = query.tickets.size();
    if (const Status read = read_ticket(ticket, query); !read) {
      return within("tickets", index, read.error());
    }
  }
  TEAMSKILL_TRY(read_occasion(*root, anonymous, query.entrants));
  if (!member(*root, "team_size")) return Error{"team_size: say how many players make a team"};
  TEAMSKILL_TRY(read_count(*root, "teams", query.rules.teams));
  TEAMSKILL_TRY(read_count(*root, "team_size", query.rules.team_size));
  TEAMSKILL_TRY(read_number(*root, "tolerance", query.rules.tolerance));
  TEAMSKILL_TRY(read_number(*root, "patience_seconds", query.rules.patience_seconds));
  return query;
}

}  // namespace teamskill
