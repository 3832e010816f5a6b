// Matches not yet played: forecasts, fair splits, and forming them from a queue.
#include <algorithm>

#include "app/http/json_writer.h"
#include "app/http/queries.h"
#include "app/http/routes.h"
#include "stream/formats/match_builder.h"
#include "stream/records/batch_records.h"

namespace teamskill {
namespace {

Forecasts forecast(const PoolSnapshot& snapshot, Batch& batch, TimeMs at) {
  for (Match& match : batch.list.matches) match.time = at;
  snapshot.roster->look_up(batch.names, batch.list.seats);
  return snapshot.ladder().predict(batch.list);
}

// Turns match-ups into matches by the same steps as an event takes, so that the same teams get the
// same forecast here, from /predict and when they are rated.
class MatchupForecaster {
 public:
  MatchupForecaster(const Call& call, const Entrants& entrants, TimeMs at)
      : snapshot_(*call.snapshot), entrants_(entrants), at_(at) {
    rules_.anonymous_ids = call.config.input.anonymous_ids;
    rules_.anonymous_ids.emplace_back(stand_in_name);
  }

  Predictor predictor() {
    return [this](std::span<const Matchup> matchups) {
      Forecasts listed;
      // In slices, to stay in the cache and to bound the memory.
      for (std::size_t first = 0; first < matchups.size(); first += slice_matchups) {
        const Forecasts slice =
            predict(matchups.subspan(first, std::min(slice_matchups, matchups.size() - first)));
        listed.matches.insert(listed.matches.end(), slice.matches.begin(), slice.matches.end());
        const std::size_t base = listed.teams.size();
        listed.teams.resize(base + slice.teams.size());
        for (const Match& match : batch_.list.matches) {
          for (std::size_t at = match.first_team; at < match.first_team + match.team_count; ++at) {
            listed.teams[base + match.first_team + batch_.list.teams[at].listed] = slice.teams[at];
          }
        }
      }
      return listed;
    };
  }

  // Calls `extend` with each match-up's position once it is written, to add fields to it.
  void write(JsonWriter& json, std::span<const Matchup> matchups,
             const std::function<void(std::size_t)>& extend) {
    const Forecasts forecasts = predict(matchups);
    for (std::size_t i = 0; i < matchups.size(); ++i) {
      append_forecast(json.next(), batch_.list, forecasts, i, batch_.names);
      json.reopen_object();
      extend(i);
      json.end_object();
    }
  }

 private:
  static constexpr std::size_t slice_matchups = 1024;
  static constexpr std::string_view stand_in_name = "\xFF";  // Not UTF-8, so no player's id.

  Forecasts predict(std::span<const Matchup> matchups) {
    batch_.clear();
    MatchBuilder builder(batch_, rules_, MatchBuilder::Results::ignored);
    for (const Matchup& matchup : matchups) {
      MatchDraft& draft = builder.begin();
      draft.mode = entrants_.mode;
      draft.teams.resize(matchup.size());
      for (std::size_t team = 0; team < matchup.size(); ++team) {
        for (const Entrant entrant : matchup[team]) {
          draft.add_player(team, entrant == stand_in ? stand_in_name : entrants_.names[entrant]);
          if (entrant != stand_in) draft.extras().party = entrants_.parties[entrant];
        }
      }
      builder.finish(0);
    }
    TEAMSKILL_CHECK(batch_.rejections.empty());  // The query's parser has checked every entrant.
    return forecast(snapshot_, batch_, at_);
  }

  const PoolSnapshot& snapshot_;
  const Entrants& entrants_;
  const TimeMs at_;
  InputConfig rules_;
  Batch batch_;
};

void write_waiting(JsonWriter& json, const MatchmakeQuery& query, std::uint32_t ticket) {
  json.begin_object().field("ticket", ticket);
  if (!query.ticket_ids[ticket].empty()) json.field("id", query.ticket_ids[ticket]);
  json.begin_array("players");
  for (const Entrant player : query.tickets[ticket].players)
    json.value(query.entrants.names[player]);
  json.end_array().field("waited_seconds", query.tickets[ticket].waited_seconds).end_object();
}

}  // namespace

Result<Response> post_predict(Call& call) {
  Batch batch;
  batch.events.push_back({.bytes = call.body, .place = {}});
  call.decoder.decode_lineups(batch);
  if (!batch.rejections.empty()) return Error{batch.rejections.front().message};
  const Result<TimeMs> given = parse_at(call.body);
  TEAMSKILL_TRY(given);
  const Result<TimeMs> at = call.at(*given != no_time ? *given : batch.list.matches.front().time);
  TEAMSKILL_TRY(at);

  const Forecasts forecasts = forecast(*call.snapshot, batch, *at);
  JsonWriter json;
  append_forecast(json.replace(), batch.list, forecasts, 0, batch.names);
  return json.reopen_object().field("seq", call.snapshot->totals.seq).finish();
}

Result<Response> post_balance(Call& call) {
  const Result<BalanceQuery> query = parse_balance(call.body, call.config.input.anonymous_ids);
  TEAMSKILL_TRY(query);
  const Result<TimeMs> at = call.at(query->entrants.at);
  TEAMSKILL_TRY(at);
  const BalanceRequest& request = query->request;
  if (call.config.input.refuse_uneven_teams && request.teams > 0 &&
      request.players % request.teams != 0) {
    return Error{"players: they do not make equal teams, and this pool refuses uneven ones"};
  }
  MatchupForecaster forecaster(call, query->entrants, *at);
  const Result<std::vector<Matchup>> splits = balance(request, forecaster.predictor());
  TEAMSKILL_TRY(splits);

  JsonWriter json;
  json.field("seq", call.snapshot->totals.seq);
  json.field("exact", request.players <= exact_balance_players_max).begin_array("splits");
  forecaster.write(json, *splits, [](std::size_t /*split*/) {});
  return json.end_array().finish();
}

Result<Response> post_matchmake(Call& call) {
  const Result<MatchmakeQuery> query = parse_matchmake(call.body, call.config.input.anonymous_ids);
  TEAMSKILL_TRY(query);
  const Result<TimeMs> at = call.at(query->entrants.at);
  TEAMSKILL_TRY(at);
  MatchupForecaster forecaster(call, query->entrants, *at);
  Result<Matchmaking> formed = matchmake(query->tickets, query->rules, forecaster.predictor());
  TEAMSKILL_TRY(formed);

  std::vector<Matchup> matchups;
  matchups.reserve(formed->matches.size());
  for (FormedMatch& match : formed->matches) matchups.push_back(std::move(match.matchup));
  JsonWriter json;
  json.field("seq", call.snapshot->totals.seq).begin_array("matches");
  forecaster.write(json, matchups, [&](std::size_t match) {
    json.begin_array("tickets");
    for (const std::uint32_t ticket : formed->matches[match].tickets) json.value(ticket);
    json.end_array();
  });
  json.end_array().begin_array("waiting");
  for (const std::uint32_t ticket : formed->waiting) write_waiting(json, *query, ticket);
  return json.end_array().finish();
}

}  // namespace teamskill
