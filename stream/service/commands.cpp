#include "stream/service/commands.h"

#include <algorithm>
#include <cmath>

#include "stream/records/player_reader.h"
#include "stream/storage/wire.h"

namespace teamskill {
namespace {

Status apply(Pool& /*pool*/, const Note& /*note*/) { return {}; }
Status apply(Pool& /*pool*/, const Erase& /*erase*/) { return {}; }

Status apply(Pool& pool, const Configure& configure) {
  return pool.reconfigure(configure.rules.in(pool.config()));
}

Status apply(Pool& pool, const Amend& amend) {
  pool.remember_void(amend.void_ids);
  return {};
}

Status apply(Pool& pool, const Import& import) {
  if (!import.saved_pool.empty()) {
    StringSource source(import.saved_pool);
    auto loaded = Pool::load(source, pool.config(), pool.roster());
    TEAMSKILL_TRY(loaded);
    pool = std::move(*loaded);
    return {};
  }
  std::vector<PlayerNumber> players;
  players.reserve(import.ratings.size());
  for (const ImportedRating& rating : import.ratings) {
    if (rating.player >= pool.roster()->size()) return Error{"it imports a player with no name"};
    players.push_back(rating.player);
  }
  pool.ladders().front().edit_players(players, [&](std::size_t position, PlayerState& row) {
    const ImportedRating& rating = import.ratings[position];
    GivenRating{"", rating.mu, rating.sigma, rating.points, rating.matches, rating.last_played}
        .apply(row);
  });
  return {};
}

Status apply(Pool& pool, const CloseSeason& season) {
  Ladder& ladder = pool.ladders().front();
  std::vector<PlayerNumber> players;
  Belief start;
  {
    const auto snapshot = ladder.snapshot();
    snapshot->for_each_player(
        [&](PlayerNumber player, const PlayerState&) { players.push_back(player); });
    start = snapshot->players({&unnumbered_player, 1})[0].belief;
  }
  ladder.edit_players(players, [&](std::size_t /*position*/, PlayerState& row) {
    const double deviation = std::sqrt(row.belief.variance);
    const double widening = season.widen * std::max(std::sqrt(start.variance) - deviation, 0.0);
    row.belief.mean += season.pull * (start.mean - row.belief.mean);
    if (widening > 0) row.belief.variance = (deviation + widening) * (deviation + widening);
    row.points = static_cast<float>(conservative_rating(row.belief));
  });
  return {};
}

}  // namespace

Result<Rules> Rules::of(const PoolConfig& config) {
  const auto model = make_model(config.models.front());
  TEAMSKILL_TRY(model);
  Rules rules{config.models.front(), config.subgroups, config.duplicate_window};
  rules.model.name = (*model)->traits().name;
  return rules;
}

PoolConfig Rules::in(PoolConfig config) const {
  config.models.front() = model;
  config.subgroups = subgroups;
  config.duplicate_window = duplicate_window;
  return config;
}

bool PoolCommand::revises() const {
  if (const auto* configure = as<Configure>()) return configure->restates_ratings;
  if (const auto* amend = as<Amend>()) return amend->recomputes();
  return as<Import>() != nullptr || as<CloseSeason>() != nullptr;
}

void encode_command(TextBuffer& out, const PoolCommand& command) { WireWriter(out).put(command); }

std::optional<PoolCommand> decode_command(std::string_view bytes) {
  PoolCommand command;
  WireReader wire(bytes);
  wire.get(command);
  if (!wire.read_whole()) return std::nullopt;
  return command;
}

Status apply_command(Pool& pool, const PoolCommand& command) {
  return std::visit([&](const auto& action) { return apply(pool, action); }, command.action);
}

}  // namespace teamskill
