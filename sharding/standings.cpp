#include "sharding/standings.h"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <utility>

namespace teamskill {
namespace {

// A subgroup is established by its first match or its second.
constexpr std::uint32_t matches_when_established_max = 2;
constexpr std::size_t rows_ahead = 32;

}  // namespace

std::optional<double> leaderboard_rating(const Model& model, const PlayerState& player,
                                         LabelNumber mode, std::uint32_t min_matches) {
  if (player.matches < min_matches) return std::nullopt;
  if (mode == overall) return conservative_rating(player.belief);
  thread_local std::vector<ModeSkill> skills;
  skills.clear();
  model.mode_skills(player, player.last_played, skills);
  const auto skill = std::ranges::find(skills, mode, &ModeSkill::mode);
  if (skill == skills.end() || skill->matches < min_matches) return std::nullopt;
  return conservative_rating(skill->belief);
}

void StandingChanges::note(const MatchList& list, const Rated& rated, const Model& model,
                           const ModeSet& modes, std::uint32_t min_matches) {
  const bool any_mode = modes.any();
  std::vector<ModeSkill> skills;
  for (const Match& match : list.matches) {
    for (std::size_t seat = match.first_seat; seat < match.first_seat + match.seat_count; ++seat) {
      // Another core wrote the rows, a while ago.
      __builtin_prefetch(&rated.after[std::min(seat + rows_ahead, rated.after.size() - 1)].belief);
      const PlayerNumber player = list.seats[seat].player;
      const PlayerState& row = rated.after[seat];
      if (player == anonymous_player || row.matches < min_matches) continue;
      skills.clear();
      if (any_mode) model.mode_skills(row, row.last_played, skills);
      for (const ModeSkill& skill : skills) {
        if (!modes[skill.mode] || skill.matches < min_matches) continue;
        players.push_back({conservative_rating(skill.belief), player, skill.mode});
      }
      players.push_back({conservative_rating(row.belief), player, overall});
    }
  }

  for (const std::vector<PlayerNumber>& evicted : rated.evicted) {
    subgroups.push_back({.state = {}, .size = static_cast<std::uint32_t>(evicted.size())});
    members.insert(members.end(), evicted.begin(), evicted.end());
  }
  for (const SubgroupChange& change : rated.subgroups) {
    const std::size_t first = members.size();
    const std::span<const Seat> seats = list.seats_of(list.teams[change.team]);
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
      if (change.members == whole_team || (change.members >> seat & 1) != 0) {
        members.push_back(seats[seat].player);
      }
    }
    // An eviction drops the batch's earliest changes, which may include a subgroup's first.
    const bool may_be_new =
        change.state.matches <= matches_when_established_max || !rated.evicted.empty();
    subgroups.push_back({change.state, list.matches[change.match].seq,
                         static_cast<std::uint32_t>(members.size() - first), may_be_new});
  }
}

void StandingChanges::clear() {
  players.clear();
  subgroups.clear();
  members.clear();
}

// Takes back a leaderboard's memory when its last reader lets go. Fresh pages for every merge
// would cost more than the merge does.
class StandingsBuilder::Recycler {
 public:
  std::vector<RankedPlayer> exchange(std::vector<RankedPlayer> memory) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(spare_, std::move(memory));
  }

 private:
  std::mutex mutex_;
  std::vector<RankedPlayer> spare_;
};

std::shared_ptr<const LadderStandings> StandingsBuilder::advance(CommittedLadder now,
                                                                 const StandingChanges& changes,
                                                                 const ModeSet& modes) {
  const LadderSnapshot& ladder = *now.ladder;
  if (boards_.empty()) find_erased(*now.roster);
  erased_.grow(now.roster->size());
  gather_latest(changes, now.roster->size());
  if (best_) apply_subgroups(changes);
  if (!best_ || best_->is_depleted()) gather_subgroups(now);

  auto standings = std::make_shared<LadderStandings>(LadderStandings{now.seq,
                                                                     now.revision,
                                                                     ladder.model().clone(),
                                                                     ladder.vocabulary(),
                                                                     now.roster,
                                                                     {},
                                                                     best_->lists(),
                                                                     partners_});
  for (std::size_t number = 0; number < modes.size(); ++number) {
    const auto mode = static_cast<LabelNumber>(number);
    if (mode != overall && !modes[mode]) continue;
    Board& board = boards_[mode];
    if (!board.standings) gather_everyone(ladder, mode, board);
    standings->leaderboards[mode].leaders = ladder.players(find_leaders(board, *now.roster));
  }
  now.ladder.reset();
  for (auto& [mode, leaderboard] : standings->leaderboards) {
    merge(boards_[mode], *now.roster);
    leaderboard.standings = boards_[mode].standings;
  }
  return standings;
}

void StandingsBuilder::find_erased(const Roster& roster) {
  const std::size_t size = roster.size();
  erased_.reset(size);
  for (PlayerNumber player = 0; player < size; ++player) {
    if (roster.name(player).empty()) erased_.insert(player);
  }
}

// Going backwards, a player's first seat is their latest.
void StandingsBuilder::gather_latest(const StandingChanges& changes, std::size_t roster_size) {
  changed_.reset(roster_size);
  std::array<Board*, label_numbers_max + 1> board_of{};
  for (auto& [mode, board] : boards_) board_of[mode] = &board;
  bool is_latest = false;
  for (const StandingChanges::Player& change : changes.players | std::views::reverse) {
    if (change.mode == overall) {
      is_latest = !changed_.contains(change.player) && !erased_.contains(change.player);
      changed_.insert(change.player);
    }
    if (is_latest && board_of[change.mode] != nullptr) {
      board_of[change.mode]->changes.push_back({change.rating, change.player});
    }
  }
}

void StandingsBuilder::gather_everyone(const LadderSnapshot& ladder, LabelNumber mode,
                                       Board& board) const {
  board.recycler = std::make_shared<Recycler>();
  board.changes.reserve(ladder.totals().players);
  ladder.for_each_player([&](PlayerNumber player, const PlayerState& row) {
    const std::optional<double> rating =
        leaderboard_rating(ladder.model(), row, mode, min_matches_);
    if (rating && !erased_.contains(player)) board.changes.push_back({*rating, player});
  });
}

// Merges only as far down as the leaders could reach.
std::vector<PlayerNumber> StandingsBuilder::find_leaders(Board& board, const Roster& roster) const {
  std::span<const RankedPlayer> old;
  if (board.standings) old = *board.standings;
  std::size_t end = 0;
  for (std::size_t unchanged = 0; end < old.size() && unchanged < leader_rows_max; ++end) {
    if (!changed_.contains(old[end].player)) ++unchanged;
  }
  const auto rest = std::ranges::partition(board.changes, [&](RankedPlayer change) {
    return end == old.size() || change.rating >= old[end - 1].rating;
  });
  board.leading_changes = board.changes.size() - rest.size();
  const auto leading = std::span(board.changes).first(board.leading_changes);
  sort_standings(leading, roster);

  std::vector<RankedPlayer> merged;
  merge_standings(old.first(end), changed_,
                  leading.first(std::min(leading.size(), leader_rows_max)), roster, merged);
  std::vector<PlayerNumber> leaders(std::min(merged.size(), leader_rows_max));
  for (std::size_t i = 0; i < leaders.size(); ++i) leaders[i] = merged[i].player;
  return leaders;
}

void StandingsBuilder::merge(Board& board, const Roster& roster) const {
  sort_standings(std::span(board.changes).subspan(board.leading_changes), roster);
  std::vector<RankedPlayer> merged = board.recycler->exchange({});
  if (board.standings) {
    merge_standings(*board.standings, changed_, board.changes, roster, merged);
    board.changes.clear();
  } else {
    merged.swap(board.changes);
  }
  const auto recycle = [recycler = board.recycler](std::vector<RankedPlayer>* unread) {
    recycler->exchange(std::move(*unread));
    delete unread;
  };
  board.standings = {new std::vector<RankedPlayer>(std::move(merged)), recycle};
}

void StandingsBuilder::apply_subgroups(const StandingChanges& changes) {
  std::span<const PlayerNumber> rest = changes.members;
  for (const auto& [state, seq, size, may_be_new] : changes.subgroups) {
    const std::span<const PlayerNumber> members = rest.first(size);
    rest = rest.subspan(size);
    if (state.matches == 0) {
      if (size == 2) partners_->remove(members[0], members[1]);
      best_->remove(members);
      continue;
    }
    if (size == 2 && may_be_new) partners_->add(members[0], members[1]);
    offer(members, state, seq);
  }
}

void StandingsBuilder::gather_subgroups(const CommittedLadder& now) {
  const bool is_first = !best_;
  best_.emplace(now.roster);
  now.ladder->for_each_established_subgroup(
      [&](std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq) {
        if (is_first && members.size() == 2) partners_->add(members[0], members[1]);
        offer(members, state, seq);
      });
}

void StandingsBuilder::offer(std::span<const PlayerNumber> members, const SubgroupState& state,
                             Seq seq) {
  const auto is_erased = [&](PlayerNumber member) { return erased_.contains(member); };
  if (state.matches >= min_matches_ && std::ranges::none_of(members, is_erased)) {
    best_->update(members, state, seq);
  }
}

}  // namespace teamskill
