#include "sharding/league.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace teamskill {
namespace {

constexpr std::uint32_t format_version = 1;

Status check(const Game& game) {
  if (game.teams.size() < 2) return Error{"a game needs at least 2 teams"};
  std::vector<std::string_view> players;
  std::size_t longest = game.mode.size();
  for (const GameTeam& team : game.teams) {
    if (team.players.empty()) return Error{"a team has no players"};
    if (!std::isfinite(team.rank) || std::isinf(team.score)) {
      return Error{"a rank or a score is not finite"};
    }
    longest = std::max(longest, team.side.size());
    for (const std::string& player : team.players) {
      if (player.empty()) return Error{"a player's name is empty"};
      longest = std::max(longest, player.size());
      players.emplace_back(player);
    }
  }
  if (longest > id_bytes_max || players.size() > match_players_max) {
    return Error{fmt::format("the limits are {} players a game and {} bytes a name",
                             match_players_max, id_bytes_max)};
  }
  std::ranges::sort(players);
  const auto twice = std::ranges::adjacent_find(players);
  if (twice == players.end()) return {};
  return Error{fmt::format("player \"{}\" is in the game twice", *twice)};
}

// The positions 0 to `count` - 1, in ascending order of `key`.
template <typename Key>
std::vector<std::uint16_t> order_by(std::size_t count, const Key& key) {
  std::vector<std::uint16_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);
  return order;
}

// Checked games in the canonical order of ratings/match.h. Borrows their names.
struct Lineups {
  MatchList list;
  std::vector<PlayerName> names;

  LabelIndex label(const std::string& text) {
    const auto found = std::ranges::find(list.labels, text);
    const auto index = static_cast<LabelIndex>(found - list.labels.begin());
    if (found == list.labels.end()) list.labels.push_back(text);
    return index;
  }

  void add_team(const GameTeam& team, std::uint16_t listed, bool scored) {
    list.teams.push_back({.first_seat = static_cast<std::uint32_t>(list.seats.size()),
                          .size = static_cast<std::uint16_t>(team.players.size()),
                          .listed = listed,
                          .side = label(team.side),
                          .rank = team.rank,
                          .score = scored ? team.score : no_score});
    const auto name = [&](std::size_t seat) { return std::string_view(team.players[seat]); };
    for (const std::uint16_t seat : order_by(team.players.size(), name)) {
      list.seats.push_back({.listed = seat});
      names.push_back(player_name(name(seat)));
    }
  }

  void add(const Game& game, Seq seq, TimeMs time) {
    Match match{.seq = seq,
                .time = time,
                .first_team = static_cast<std::uint32_t>(list.teams.size()),
                .first_seat = static_cast<std::uint32_t>(list.seats.size()),
                .team_count = static_cast<std::uint16_t>(game.teams.size()),
                .mode = label(game.mode)};
    const bool scored = std::ranges::none_of(
        game.teams, [](const GameTeam& team) { return std::isnan(team.score); });
    const auto first_name = [&](std::size_t team) {
      return std::string_view(*std::ranges::min_element(game.teams[team].players));
    };
    for (const std::uint16_t team : order_by(game.teams.size(), first_name)) {
      add_team(game.teams[team], team, scored);
    }
    match.seat_count = static_cast<std::uint16_t>(list.seats.size() - match.first_seat);
    list.matches.push_back(match);
  }
};

TimeMs time_of(const Game& game, TimeMs previous) {
  return game.time == no_time ? previous : game.time;
}

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

bool load_roster(ByteSource& source, Roster& roster) {
  std::uint64_t count = 0;
  if (!source.get(count)) return false;
  for (std::string name; roster.size() < count;) {
    if (!source.get_text(name, id_bytes_max)) return false;
    const std::string_view view = name;
    if (!roster.append({&view, 1})) return false;
  }
  return true;
}

}  // namespace

League::League(Ladder ladder, std::unique_ptr<Roster> roster, TimeMs time, std::size_t workers)
    : ladder_(std::move(ladder)),
      roster_(std::move(roster)),
      workers_(make_workers(workers)),
      snapshot_(ladder_.snapshot()),
      time_(time) {}

Result<League> League::create(const ModelSpec& model, std::size_t workers) {
  auto made = make_model(model);
  TEAMSKILL_TRY(made);
  return League(Ladder(std::move(*made)), std::make_unique<Roster>(), no_time, workers);
}

Result<League> League::load(std::string_view saved, const ModelSpec& model, std::size_t workers) {
  const Error damaged{"the saved league is damaged"};
  StringSource source(saved);
  std::uint64_t expected = 0;
  std::uint32_t version = 0;
  if (!source.get(expected) || expected != checksum(saved.substr(sizeof expected)) ||
      !source.get(version)) {
    return damaged;
  }
  if (version != format_version) return Error{"the saved league needs a later teamskill"};

  TimeMs time = no_time;
  auto roster = std::make_unique<Roster>();
  if (!source.get(time) || !load_roster(source, *roster)) return damaged;
  auto made = make_model(model);
  TEAMSKILL_TRY(made);
  auto ladder = Ladder::load(source, std::move(*made));
  TEAMSKILL_TRY(ladder);
  return League(std::move(*ladder), std::move(roster), time, workers);
}

std::string League::save() const {
  StringSink body;
  body.put(format_version);
  body.put(time_);
  body.put(std::uint64_t{roster_->size()});
  for (PlayerNumber player = 0; player < roster_->size(); ++player) {
    body.put_text(roster_->name(player));
  }
  snapshot_->save(body);

  StringSink head;
  head.put(checksum(body.bytes));
  return std::move(body.bytes.insert(0, head.bytes));
}

Status League::rate(std::span<const Game> games) {
  for (std::size_t i = 0; i < games.size(); ++i) {
    if (const Status valid = check(games[i]); !valid) {
      return Error{fmt::format("games[{}]: {}", i, valid.error().message)};
    }
  }
  // A snapshot that is held makes the ladder keep every row that it changes.
  snapshot_.reset();
  constexpr std::size_t batch_games = 1024;
  Rated unused;
  for (std::size_t first = 0; first < games.size(); first += batch_games) {
    Lineups lineups;
    Seq seq = ladder_.totals().seq;
    for (const Game& game : games.subspan(first, std::min(batch_games, games.size() - first))) {
      time_ = time_of(game, time_);
      lineups.add(game, ++seq, time_);
    }
    roster_->enroll(lineups.names, lineups.list);
    ladder_.rate(lineups.list, Detail::none, unused, *workers_);
  }
  snapshot_ = ladder_.snapshot();
  return {};
}

Result<GameOdds> League::predict(const Game& game) const {
  TEAMSKILL_TRY(check(game));
  Lineups lineups;
  lineups.add(game, 0, time_of(game, time_));
  roster_->look_up(lineups.names, lineups.list.seats);
  const Forecasts forecasts = snapshot_->predict(lineups.list);
  GameOdds odds{.quality = forecasts.matches[0].quality,
                .draw_probability = forecasts.matches[0].draw_probability,
                .win_probabilities = std::vector<double>(game.teams.size())};
  for (std::size_t team = 0; team < game.teams.size(); ++team) {
    odds.win_probabilities[lineups.list.teams[team].listed] = forecasts.teams[team].win_probability;
  }
  return odds;
}

Skill League::skill(std::string_view player) const {
  const PlayerNumber number = roster_->find(player);
  const PlayerRows rows = snapshot_->players({&number, 1});
  const Belief& belief = rows[0].belief;
  return {.mu = belief.mean,
          .sigma = std::sqrt(belief.variance),
          .rating = conservative_rating(belief),
          .matches = rows[0].matches};
}

}  // namespace teamskill
