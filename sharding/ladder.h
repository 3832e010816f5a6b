// One model's ratings of one pool: the engine's front door.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ratings/model.h"
#include "ratings/rated.h"
#include "ratings/result.h"
#include "sharding/bytes.h"
#include "sharding/subgroup_budget.h"
#include "sharding/vocabulary.h"
#include "sharding/workers.h"

namespace teamskill {

struct LadderTables;
struct LadderMoment;

struct LadderTotals {
  Seq seq = 0;                // Of the last match rated.
  std::uint64_t matches = 0;  // In effect; fewer than `seq` once some are void.
  std::uint64_t players = 0;  // Who have a rating.
  // Folds in every rating that every match produced, whatever the players' numbers.
  std::uint64_t checksum = 0;
  SubgroupTotals subgroups;
};

// A ladder as it stood between two batches. It never changes, any thread may read it while rating
// goes on, and it may outlive the ladder. While it lives the ladder keeps a before-image of all
// that later matches change, so let go of it soon.
class LadderSnapshot {
 public:
  LadderSnapshot(std::shared_ptr<const LadderTables> tables,
                 std::shared_ptr<const LadderMoment> moment);

  const Model& model() const;
  const std::shared_ptr<const Vocabulary>& vocabulary() const;
  const LadderTotals& totals() const;
  std::size_t player_table_bytes() const;

  // One row for each player. A player with no rating gets the newcomer's, with no matches.
  PlayerRows players(std::span<const PlayerNumber> players) const;
  bool has_rating(PlayerNumber player) const;

  // The visits come by number, and in no set order for subgroups. No lock is held during one.
  using PlayerVisit = std::function<void(PlayerNumber, const PlayerState&)>;
  void for_each_player(const PlayerVisit& visit) const;
  using SubgroupVisit =
      std::function<void(std::span<const PlayerNumber> members, const SubgroupState&, Seq)>;
  void for_each_established_subgroup(const SubgroupVisit& visit) const;

  // Looks up subgroups of `size` players each, listed end to end and each in canonical order. One
  // that is not established has no matches.
  std::vector<std::pair<SubgroupState, Seq>> established_subgroups(
      std::span<const PlayerNumber> members, std::size_t size) const;

  // What each match, at its `time`, would be forecast to be if it were the next one. Matches may
  // share players. Teams and seats are in canonical order; unnumbered players are newcomers.
  Forecasts predict(const MatchList& list) const;

  // Everything that `Ladder::load` needs to carry on with the same bits. It holds no player's name.
  void save(ByteSink& sink) const;

 private:
  using EstablishedVisit = std::function<void(std::span<const PlayerNumber>, const SubgroupState&,
                                              Seq, std::uint64_t stamp)>;
  void for_each_established(const EstablishedVisit& visit) const;

  std::shared_ptr<const LadderTables> tables_;
  std::shared_ptr<const LadderMoment> moment_;
};

// One thread at a time may use a ladder; other threads read its snapshots.
class Ladder {
 public:
  explicit Ladder(std::unique_ptr<Model> model, const SubgroupBudget& budget = {});
  Ladder(Ladder&&) noexcept;
  Ladder& operator=(Ladder&&) noexcept;
  ~Ladder();

  // `model` must have the saved one's name; its settings and revision may differ.
  static Result<Ladder> load(ByteSource& source, std::unique_ptr<Model> model,
                             const SubgroupBudget& budget = {});

  // Rates the matches as if one by one. Their seats are numbered and their `seq` rises.
  void rate(const MatchList& list, Detail detail, Rated& rated, Workers& workers);

  // Lets `edit` rewrite these players' rows, all but `seq`; one with no rating comes as a newcomer.
  // `position` is the player's place in `players`, where nobody may stand twice.
  using PlayerEdit = std::function<void(std::size_t position, PlayerState&)>;
  void edit_players(std::span<const PlayerNumber> players, const PlayerEdit& edit);

  // Carries on under other settings of the same model, keeping what it has learned.
  Status reconfigure(std::unique_ptr<Model> model, const SubgroupBudget& budget);

  std::shared_ptr<const LadderSnapshot> snapshot();
  const Model& model() const;
  const std::shared_ptr<const Vocabulary>& vocabulary() const;
  LadderTotals totals() const;

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

// Ratings of one model mean nothing to another. The error says what to do instead.
Status check_same_model(std::string_view held, std::string_view wanted);

}  // namespace teamskill
