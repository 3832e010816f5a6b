#include <algorithm>
#include <numeric>

#include "sharding/ladder_tables.h"

namespace teamskill {
namespace {

// How much a reader does at one hold of the gate.
constexpr std::size_t slice_rows = 256;
constexpr std::size_t slice_matches = 64;

}  // namespace

LadderSnapshot::LadderSnapshot(std::shared_ptr<const LadderTables> tables,
                               std::shared_ptr<const LadderMoment> moment)
    : tables_(std::move(tables)), moment_(std::move(moment)) {}

const Model& LadderSnapshot::model() const { return *moment_->model; }
const std::shared_ptr<const Vocabulary>& LadderSnapshot::vocabulary() const {
  return moment_->vocabulary;
}
const LadderTotals& LadderSnapshot::totals() const { return moment_->totals; }

std::size_t LadderSnapshot::player_table_bytes() const {
  return moment_->player_rows * player_row_bytes(model().traits());
}

PlayerRows LadderSnapshot::players(std::span<const PlayerNumber> players) const {
  PlayerRows rows;
  rows.resize(players.size(), player_row_bytes(model().traits()));
  std::vector<const PlayerState*> found(std::min(players.size(), slice_rows));
  for (std::size_t first = 0; first < players.size(); first += slice_rows) {
    const auto slice = players.subspan(first, std::min(slice_rows, players.size() - first));
    const auto lock = tables_->gate.read();
    tables_->players.find(slice, moment_->players, found);
    for (std::size_t i = 0; i < slice.size(); ++i) {
      found[i] != nullptr ? rows.assign(first + i, *found[i])
                          : start_player(model(), rows[first + i]);
    }
  }
  return rows;
}

bool LadderSnapshot::has_rating(PlayerNumber player) const {
  const PlayerState* found = nullptr;
  const auto lock = tables_->gate.read();
  tables_->players.find({&player, 1}, moment_->players, {&found, 1});
  return found != nullptr;
}

void LadderSnapshot::for_each_player(const PlayerVisit& visit) const {
  PlayerRows rows;
  rows.resize(std::min(slice_rows, moment_->player_rows), player_row_bytes(model().traits()));
  std::vector<PlayerNumber> numbers;
  std::vector<const PlayerState*> found(rows.size());
  for (std::size_t first = 0; first < moment_->player_rows; first += slice_rows) {
    numbers.resize(std::min(slice_rows, moment_->player_rows - first));
    std::iota(numbers.begin(), numbers.end(), static_cast<PlayerNumber>(first));
    {
      const auto lock = tables_->gate.read();
      tables_->players.find(numbers, moment_->players, found);
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (found[i] != nullptr) rows.assign(i, *found[i]);
      }
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (found[i] != nullptr) visit(numbers[i], rows[i]);
    }
  }
}

void LadderSnapshot::for_each_established(const EstablishedVisit& visit) const {
  const EstablishedTable& table = tables_->subgroups.established;
  std::vector<std::pair<EstablishedTable::Version, std::size_t>> found;
  std::vector<PlayerNumber> members;
  for (EstablishedTable::RowNumber next = 0; next < moment_->established_rows;) {
    found.clear();
    members.clear();
    {
      const auto lock = tables_->gate.read();
      for (const std::size_t end = std::min(moment_->established_rows, next + slice_rows);
           next < end; ++next) {
        const auto* version = table.version(next, moment_->subgroups);
        if (version == nullptr) continue;
        const auto key = table.members(next);
        members.insert(members.end(), key.begin(), key.end());
        found.emplace_back(*version, key.size());
      }
    }
    std::span<const PlayerNumber> rest = members;
    for (const auto& [version, size] : found) {
      visit(rest.first(size), version.state, version.seq, version.stamp);
      rest = rest.subspan(size);
    }
  }
}

void LadderSnapshot::for_each_established_subgroup(const SubgroupVisit& visit) const {
  for_each_established([&](std::span<const PlayerNumber> members, const SubgroupState& state,
                           Seq seq, Stamp /*stamp*/) { visit(members, state, seq); });
}

std::vector<std::pair<SubgroupState, Seq>> LadderSnapshot::established_subgroups(
    std::span<const PlayerNumber> members, std::size_t size) const {
  const EstablishedTable& table = tables_->subgroups.established;
  std::vector<std::pair<SubgroupState, Seq>> found(members.size() / size);
  for (std::size_t first = 0; first < found.size(); first += slice_rows) {
    const auto lock = tables_->gate.read();
    for (std::size_t i = first; i < std::min(found.size(), first + slice_rows); ++i) {
      const SubgroupKey key{members.subspan(i * size, size)};
      const std::uint64_t hash = key.hash();
      const auto row = table.find(hash, table.guess(hash), key, moment_->subgroups);
      if (row == EstablishedTable::absent) continue;
      const auto* version = table.version(row, moment_->subgroups);
      found[i] = {version->state, version->seq};
    }
  }
  return found;
}

Forecasts LadderSnapshot::predict(const MatchList& list) const {
  // Balancing asks about the same few players thousands of times, so each is copied once.
  std::vector<PlayerNumber> distinct;
  const auto settle = [&] {
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  };
  std::size_t settled = 0;
  for (const Seat& seat : list.seats) {
    if (std::ranges::binary_search(std::span(distinct).first(settled), seat.player)) continue;
    distinct.push_back(seat.player);
    if (distinct.size() < 2 * settled + 16) continue;
    settle();
    settled = distinct.size();
  }
  settle();
  PlayerRows rows = players(distinct);
  std::vector<PlayerState*> by_seat;
  by_seat.reserve(list.seats.size());
  for (const Seat& seat : list.seats) {
    by_seat.push_back(&rows[std::ranges::lower_bound(distinct, seat.player) - distinct.begin()]);
  }

  std::vector<LabelNumbers> labels;
  Vocabulary::number(vocabulary(), list, labels);
  Forecasts forecasts;
  forecasts.matches.resize(list.matches.size());
  forecasts.teams.resize(list.teams.size());
  const SubgroupRule& rule = model().traits().subgroups;
  const bool has_subgroups = rule.kind != SubgroupRule::Kind::none;
  std::vector<TeamSubgroups> by_team(has_subgroups ? list.teams.size() : 0);
  Block block{&list,
              {},
              by_seat.data(),
              has_subgroups ? by_team.data() : nullptr,
              labels.data(),
              forecasts.matches.data(),
              forecasts.teams.data()};

  std::vector<std::uint32_t> matches;
  SubgroupWork work;
  for (std::size_t first = 0; first < list.matches.size(); first += slice_matches) {
    matches.resize(std::min(slice_matches, list.matches.size() - first));
    std::iota(matches.begin(), matches.end(), static_cast<std::uint32_t>(first));
    block.matches = matches;
    if (has_subgroups) {
      const auto lock = tables_->gate.read();
      tables_->subgroups.find(list, matches, rule, moment_->subgroups, work, by_team.data());
    }
    model().predict(block);
  }
  return forecasts;
}

}  // namespace teamskill
