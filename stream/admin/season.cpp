#include "stream/admin/season.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stream/admin/actions.h"

namespace teamskill {
namespace {

constexpr double default_pull = 0.25;
constexpr double default_widen = 0.25;

SeasonTable table_of(const PoolSnapshot& pool, const std::string& name, TimeMs now) {
  struct Place {
    double rating;
    std::uint32_t row;
  };
  std::vector<Standing> rows;
  std::vector<Place> order;
  pool.ladder().for_each_player([&](PlayerNumber player, const PlayerState& state) {
    if (pool.roster->name(player).empty()) return;
    order.push_back({conservative_rating(state.belief), static_cast<std::uint32_t>(rows.size())});
    rows.push_back({player, state});
  });
  std::ranges::sort(order, [&](const Place& one, const Place& other) {
    if (one.rating != other.rating) return one.rating > other.rating;
    return pool.roster->name(rows[one.row].player) < pool.roster->name(rows[other.row].player);
  });

  SeasonTable table{name, now, pool.totals.seq, pool.totals.revision, {}};
  table.standings.reserve(order.size());
  for (const Place& place : order) table.standings.push_back(rows[place.row]);
  return table;
}

}  // namespace

SeasonSummary summary_of(const SeasonTable& table) {
  return {table.name, table.closed, table.seq, table.standings.size()};
}

Granted<SeasonPage> season_page(const Committed& state, std::string_view name, std::size_t offset,
                                std::size_t limit) {
  const auto table = state.ledger->season(name);
  if (!table) {
    return Refusal{Refusal::Kind::not_found, fmt::format("no season {} has been closed", name)};
  }
  SeasonPage page{summary_of(*table), {}};
  for (std::size_t place = offset; place < table->standings.size() && place - offset < limit;
       ++place) {
    const auto& [player, row] = table->standings[place];
    const std::string id = state.roster->name(player);
    if (id.empty()) continue;
    page.players.push_back(json_text({{"player", id},
                                      {"mu", row.belief.mean},
                                      {"sigma", std::sqrt(row.belief.variance)},
                                      {"rating", conservative_rating(row.belief)},
                                      {"points", row.points},
                                      {"matches", row.matches},
                                      {"last_played", json_time(row.last_played)},
                                      {"seq", row.seq},
                                      {"revision", table->revision},
                                      {"rank", place + 1}}));
  }
  return page;
}

Granted<Json> close_season(const AdminAccess& access, Arguments& arguments) {
  const std::string name = arguments.required_text("name");
  const double pull = arguments.number("pull", 0, 1).value_or(default_pull);
  const double widen = arguments.number("widen", 0, 1).value_or(default_widen);
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);

  const bool is_new = operation->state().ledger->season(name) == nullptr;
  const auto close = [&](Pool&, const Committed& now, CommandWork& work) -> Granted<> {
    work.command.action =
        CloseSeason{table_of(*now.snapshot, name, work.command.time), pull, widen};
    return done;
  };
  if (is_new && !operation->dry_run()) TEAMSKILL_TRY(operation->change(close));

  const auto table = operation->state().ledger->season(name);
  Json answer = operation->summary(is_new);
  answer["season"] = name;
  answer["players"] =
      table ? table->standings.size() : operation->state().snapshot->ladder().totals().players;
  return answer;
}

}  // namespace teamskill
