// Players, their partners, and where they stand.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/http/json_writer.h"
#include "app/http/pool_view.h"
#include "app/http/queries.h"
#include "app/http/routes.h"
#include "stream/records/player_record.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;

static_assert(best_partnerships_max >= page_size_max);

// How long to wait while the index starts again, after an operator's change or for a new mode.
constexpr auto index_patience = 5000ms;
// A player's record is worth more than their rank, so a large pool sends it without one.
constexpr auto rank_patience = 1ms;

Response no_such_player() { return problem(404, "not_found", "no player has this id"); }

Response index_not_ready(const Call& call) {
  return refused({Refusal::Kind::unavailable, "the leaderboards are being built: try again"},
                 *call.view);
}

std::optional<PlayerNumber> find_player(const Call& call) {
  const PlayerNumber player = call.snapshot->roster->find(call.id);
  if (player == unnumbered_player || !call.snapshot->ladder().has_rating(player)) return {};
  return player;
}

// None for a mode that has not been played.
std::optional<LabelNumber> find_mode(const Call& call) {
  if (call.text("mode").empty()) return overall;
  const LabelNumber mode = call.snapshot->ladder().vocabulary()->modes.find(call.text("mode"));
  return mode == 0 ? std::nullopt : std::optional(mode);
}

PlayerWriter record_writer(const PoolSnapshot& snapshot) {
  return {snapshot.ladder().model(), *snapshot.ladder().vocabulary(), snapshot.totals.revision};
}

void write_rank(JsonWriter& json, const Call& call, const PlayerState& player) {
  StandingsIndex& index = call.view->index();
  const std::optional<LabelNumber> mode = find_mode(call);
  const std::optional<double> rating =
      mode ? leaderboard_rating(call.snapshot->ladder().model(), player, *mode, index.min_matches())
           : std::nullopt;
  json.field("provisional", !rating);
  const bool is_small = call.snapshot->totals.roster_size <= prompt_players_max;
  const std::shared_ptr<const LadderStandings> standings =
      rating ? index.standings(*mode, is_small ? index_patience : rank_patience) : nullptr;
  if (!standings) {
    json.field("rank", nullptr);
    return;
  }
  const std::vector<RankedPlayer>& board = *standings->leaderboards.at(*mode).standings;
  const std::size_t rank = 1 + count_ahead(board, *rating, call.id, *standings->roster);
  json.field("rank", rank).field("ranked_players", std::max(rank, board.size()));
  json.field("rank_seq", standings->seq);
}

// Past the leaders the index has only an order, so the records are the pool's latest, and are
// sorted again in case some have played since.
void write_deep_page(JsonWriter& json, const Call& call, LabelNumber mode,
                     std::span<const RankedPlayer> page, std::size_t offset) {
  const PoolSnapshot& snapshot = *call.snapshot;
  std::vector<PlayerNumber> players(page.size());
  for (std::size_t i = 0; i < page.size(); ++i) players[i] = page[i].player;
  const PlayerRows rows = snapshot.ladder().players(players);
  std::vector<std::pair<double, std::size_t>> order(page.size());
  for (std::size_t i = 0; i < page.size(); ++i) {
    const std::optional<double> rating =
        leaderboard_rating(snapshot.ladder().model(), rows[i], mode, 0);
    order[i] = {-rating.value_or(double{page[i].rating}), i};
  }
  std::ranges::sort(order);
  PlayerWriter writer = record_writer(snapshot);
  for (const auto& [negated_rating, i] : order) {
    const std::string name = snapshot.roster->name(players[i]);
    ++offset;
    if (!name.empty()) writer.append_json(json.next(), name, rows[i], {.rank = offset});
  }
}

void write_page(JsonWriter& json, const Call& call, const LadderStandings& standings,
                LabelNumber mode, std::size_t offset, std::size_t limit) {
  const Leaderboard& board = standings.leaderboards.at(mode);
  const std::span<const RankedPlayer> all = *board.standings;
  const std::size_t first = std::min(offset, all.size());
  const std::size_t end = std::min(offset + limit, all.size());
  if (end > board.leaders.size()) {
    return write_deep_page(json, call, mode, all.subspan(first, end - first), first);
  }
  PlayerWriter writer(*standings.model, *standings.vocabulary, standings.revision);
  for (std::size_t place = first; place < end; ++place) {
    const std::string name = standings.roster->name(all[place].player);
    if (name.empty()) continue;  // Erased a moment ago.
    writer.append_json(json.next(), name, board.leaders[place], {.rank = place + 1});
  }
}

// False, with nothing written, if a member has been erased.
bool write_partnership(JsonWriter& json, const Partnership& partnership, const Roster& roster,
                       std::uint64_t revision) {
  std::vector<std::string> names;
  names.reserve(partnership.members.size());
  for (const PlayerNumber member : partnership.members) names.push_back(roster.name(member));
  if (std::ranges::any_of(names, &std::string::empty)) return false;
  const std::vector<std::string_view> members(names.begin(), names.end());
  append_subgroup(json.next(), members, partnership.state, partnership.seq, revision);
  return true;
}

}  // namespace

Result<Response> get_player(Call& call) {
  const Result<TimeMs> at = call.at();
  TEAMSKILL_TRY(at);
  const PlayerNumber player = call.snapshot->roster->find(call.id);
  if (player == unnumbered_player) return no_such_player();
  const PlayerRows rows = call.snapshot->ladder().players({&player, 1});
  if (rows[0].matches == 0 && !find_player(call)) return no_such_player();
  JsonWriter json;
  record_writer(*call.snapshot).append_json(json.replace(), call.id, rows[0], {.at = *at});
  write_rank(json.reopen_object(), call, rows[0]);
  return json.finish();
}

Result<Response> get_history(Call& call) {
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  const std::optional<PlayerNumber> player = find_player(call);
  if (!player) return no_such_player();
  JsonWriter json;
  json.field("player", call.id).field("reach_matches", call.view->recent().reach());
  json.begin_array("history");
  for (const Appearance& match : call.view->recent().appearances(*player, *limit)) {
    json.begin_object().field("seq", match.seq).optional_field("id", match.id);
    json.time_field("time", match.time).field("outcome", match.outcome);
    json.field("win_probability", match.win_probability).field("mu_before", match.before.mean);
    json.field("sigma_before", std::sqrt(match.before.variance)).field("mu", match.after.mean);
    json.field("sigma", std::sqrt(match.after.variance));
    json.field("rating", conservative_rating(match.after)).end_object();
  }
  return json.end_array().finish();
}

Result<Response> get_partners(Call& call) {
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  const std::optional<PlayerNumber> player = find_player(call);
  if (!player) return no_such_player();
  const auto standings = call.view->index().standings(overall, index_patience);
  if (!standings) return index_not_ready(call);

  const Roster& roster = *call.snapshot->roster;
  std::vector<std::string> names;
  std::vector<PlayerNumber> pairs;
  for (const PlayerNumber partner : standings->partners->partners(*player)) {
    const bool is_first = names.emplace_back(roster.name(partner)) < call.id;
    pairs.insert(pairs.end(), {is_first ? partner : *player, is_first ? *player : partner});
  }
  const auto states = call.snapshot->ladder().established_subgroups(pairs, 2);
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order,
                [&](std::size_t i) { return states[i].first.matches == 0 || names[i].empty(); });
  std::ranges::sort(order, {}, [&](std::size_t i) {
    const SubgroupState& pair = states[i].first;
    const bool provisional = pair.matches < call.view->index().min_matches();
    return std::tuple(provisional, -conservative_rating(pair.belief), std::string_view(names[i]));
  });
  order.resize(std::min<std::size_t>(order.size(), *limit));

  JsonWriter json;
  json.field("player", call.id).begin_array("partners");
  for (const std::size_t i : order) {
    const Partnership pair{{pairs[2 * i], pairs[2 * i + 1]}, states[i].first, states[i].second};
    if (write_partnership(json, pair, roster, call.snapshot->totals.revision)) {
      json.reopen_object().field("partner", names[i]).end_object();
    }
  }
  return json.end_array().finish();
}

Result<Response> post_lookup(Call& call) {
  const Result<LookupQuery> query = parse_lookup(call.body);
  TEAMSKILL_TRY(query);
  const Result<TimeMs> at = call.at(query->at);
  TEAMSKILL_TRY(at);
  std::vector<PlayerNumber> players;
  players.reserve(query->players.size());
  for (const std::string& name : query->players)
    players.push_back(call.snapshot->roster->find(name));
  const PlayerRows rows = call.snapshot->ladder().players(players);

  PlayerWriter writer = record_writer(*call.snapshot);
  JsonWriter json;
  json.field("seq", call.snapshot->totals.seq).begin_array("players");
  for (std::size_t i = 0; i < players.size(); ++i) {
    writer.append_json(json.next(), query->players[i], rows[i], {.at = *at});
  }
  return json.end_array().finish();
}

Result<Response> get_leaderboard(Call& call) {
  const Result<std::uint64_t> offset = call.offset();
  TEAMSKILL_TRY(offset);
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  const std::optional<LabelNumber> mode = find_mode(call);
  const auto standings = call.view->index().standings(mode.value_or(overall), index_patience);
  if (!standings) return index_not_ready(call);
  // The wait may have been long, and the index is never to be ahead of the records shown.
  if (auto latest = call.view->pool().snapshot()) call.snapshot = std::move(latest);

  JsonWriter json;
  json.field("seq", standings->seq).field("revision", standings->revision);
  json.optional_field("mode", call.text("mode"));
  json.field("min_matches", call.view->index().min_matches()).field("offset", *offset);
  json.field("total", mode ? standings->leaderboards.at(*mode).standings->size() : 0);
  json.begin_array("players");
  if (mode) write_page(json, call, *standings, *mode, *offset, *limit);
  return json.end_array().finish();
}

Result<Response> get_subgroups(Call& call) {
  const Result<std::uint64_t> size = call.count("size", 2, 2, match_players_max);
  TEAMSKILL_TRY(size);
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  const auto standings = call.view->index().standings(overall, index_patience);
  if (!standings) return index_not_ready(call);

  JsonWriter json;
  json.field("seq", standings->seq).field("size", *size).begin_array("subgroups");
  if (const auto list = standings->partnerships->find(*size);
      list != standings->partnerships->end()) {
    for (std::size_t i = 0; i < std::min<std::size_t>(*limit, list->second.size()); ++i) {
      write_partnership(json, list->second[i], *standings->roster, standings->revision);
    }
  }
  return json.end_array().finish();
}

}  // namespace teamskill
