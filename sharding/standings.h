// A ladder's leaderboards at one moment, and the work of getting from one moment to the next.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ratings/rated.h"
#include "sharding/ladder.h"
#include "sharding/leaderboard.h"
#include "sharding/partnerships.h"

namespace teamskill {

inline constexpr LabelNumber overall = 0;  // In place of a mode.
using ModeSet = std::bitset<label_numbers_max + 1>;

// A leaderboard keeps its own copy of this many leading players' rows.
inline constexpr std::size_t leader_rows_max = 10'000;

struct Leaderboard {
  std::shared_ptr<const std::vector<RankedPlayer>> standings;
  PlayerRows leaders;
};

// It never changes, and holds no snapshot, so a reader may keep it for as long as it likes.
struct LadderStandings {
  Seq seq = 0;
  std::uint64_t revision = 0;
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Vocabulary> vocabulary;
  std::shared_ptr<const Roster> roster;
  std::map<LabelNumber, Leaderboard> leaderboards;  // By mode.
  std::shared_ptr<const PartnershipLists> partnerships;
  std::shared_ptr<const PartnerIndex> partners;  // Live, and so may be ahead.
};

// A ladder's committed state, with what its pool says of it.
struct CommittedLadder {
  std::shared_ptr<const LadderSnapshot> ladder;
  std::shared_ptr<const Roster> roster;
  Seq seq = 0;
  std::uint64_t revision = 0;
};

// A player's rating on one leaderboard, as of their last match; none while they are provisional.
[[nodiscard]] std::optional<double> leaderboard_rating(const Model& model,
                                                       const PlayerState& player, LabelNumber mode,
                                                       std::uint32_t min_matches);

// What some batches changed. Noting it only appends, so it barely holds up a commit.
struct StandingChanges {
  struct Player {
    double rating = 0;
    PlayerNumber player = 0;
    LabelNumber mode = overall;
  };
  struct Subgroup {
    SubgroupState state;  // With no matches if it was evicted.
    Seq seq = 0;
    std::uint32_t size = 0;
    bool may_be_new = false;
  };

  void note(const MatchList& list, const Rated& rated, const Model& model, const ModeSet& modes,
            std::uint32_t min_matches);
  void clear();

  std::vector<Player> players;  // For each seat, its modes and then its overall rating.
  std::vector<Subgroup> subgroups;
  std::vector<PlayerNumber> members;  // Of each subgroup in turn.
};

// One thread at a time may use it.
class StandingsBuilder {
 public:
  explicit StandingsBuilder(std::uint32_t min_matches) : min_matches_(min_matches) {}

  // The standings of `now`, overall and in `modes`. `changes` are all that came since the last
  // call; the first call, and the first for each mode, reads the whole ladder instead. It lets go
  // of the snapshot before the bulk of the work.
  std::shared_ptr<const LadderStandings> advance(CommittedLadder now,
                                                 const StandingChanges& changes,
                                                 const ModeSet& modes);

 private:
  class Recycler;
  struct Board {
    std::shared_ptr<const std::vector<RankedPlayer>> standings;
    std::vector<RankedPlayer> changes;
    std::size_t leading_changes = 0;  // These come first, and are sorted.
    std::shared_ptr<Recycler> recycler;
  };

  void find_erased(const Roster& roster);
  void gather_latest(const StandingChanges& changes, std::size_t roster_size);
  void gather_everyone(const LadderSnapshot& ladder, LabelNumber mode, Board& board) const;
  std::vector<PlayerNumber> find_leaders(Board& board, const Roster& roster) const;
  void merge(Board& board, const Roster& roster) const;
  void apply_subgroups(const StandingChanges& changes);
  void gather_subgroups(const CommittedLadder& now);
  void offer(std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq);

  std::uint32_t min_matches_;
  PlayerSet erased_;
  PlayerSet changed_;
  std::map<LabelNumber, Board> boards_;
  std::optional<BestPartnerships> best_;
  std::shared_ptr<PartnerIndex> partners_ = std::make_shared<PartnerIndex>();
};

}  // namespace teamskill
