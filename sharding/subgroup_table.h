// Both shares of a ladder's subgroups, and how a block of matches finds and stores its own.
//
// A subgroup is held only while all its pairs are: they were seen whenever it was, and one-offs
// never outlast the established. So a team whose pairs are all new needs no further search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ratings/model.h"
#include "ratings/rated.h"
#include "sharding/established_table.h"
#include "sharding/one_off_log.h"

namespace teamskill {

// The subgroups of one block, from `find` to `store`.
struct SubgroupWork {
  enum class Fate : std::uint8_t { one_off, promoted, established, unrecorded };

  struct TeamWork {
    std::span<const MemberMask> masks;
    std::uint32_t match = 0;
    std::uint32_t team = 0;
    std::uint32_t first_member = 0;
    std::uint32_t first_subgroup = 0;
    std::uint32_t one_offs = 0;
    std::uint16_t size = 0;
    Levels levels = 0;
    bool strangers = true;
    std::uint64_t record = 0;

    std::size_t index_keys() const { return strangers ? leading_subgroups(size) : one_offs; }
  };

  SubgroupKey key(const TeamWork& team, std::size_t subgroup) const {
    return {{members.data() + team.first_member, team.size}, team.masks[subgroup]};
  }

  std::vector<TeamWork> teams;
  std::vector<PlayerNumber> members;
  // By subgroup. Of a team of strangers, only the pairs and parties are hashed.
  std::vector<SubgroupState> states;
  std::vector<Fate> fates;
  std::vector<std::uint64_t> hashes;
  std::vector<EstablishedTable::RowNumber> rows;
  // The subgroups of teams that an index may hold.
  std::vector<std::pair<TeamWork*, std::size_t>> suspects;
  EstablishedTable::UndoNumber first_undo = 0;
  std::vector<SubgroupChange> changes;
};

// A wave goes in three steps: threads `find`, one thread `reserve`s, threads `store`.
class SubgroupTable {
 public:
  struct StoreOptions {
    Stamp stamp = 0;
    bool beside_others = false;
    bool keep_before_images = false;
    bool list_changes = false;
  };

  // Copies the states of the matches' subgroups into `work`, and points `by_team` at them.
  void find(const MatchList& list, std::span<const std::uint32_t> matches, const SubgroupRule& rule,
            const SubgroupHorizon& horizon, SubgroupWork& work, TeamSubgroups* by_team) const;
  void reserve(std::span<SubgroupWork* const> blocks, const StoreOptions& options, Workers& workers,
               Gate::WriteLock& lock);
  void store(const MatchList& list, SubgroupWork& work, const StoreOptions& options);

  // All that the tables hold now.
  SubgroupHorizon horizon() const {
    return {.established_floor = established.floor(),
            .one_off_tail = one_offs.tail(),
            .one_off_head = one_offs.head()};
  }

  EstablishedTable established;
  OneOffLog one_offs;

 private:
  using TeamWork = SubgroupWork::TeamWork;

  void list_teams(const MatchList& list, std::span<const std::uint32_t> matches,
                  const SubgroupRule& rule, SubgroupWork& work, TeamSubgroups* by_team) const;
  // Searches for the run of each team's subgroups that `run_of` gives.
  template <typename RunOf>
  void search(SubgroupWork& work, const SubgroupHorizon& horizon, const RunOf& run_of) const;
  bool find_subgroup(SubgroupWork& work, const TeamWork& team, std::size_t subgroup,
                     const SubgroupHorizon& horizon) const;
  void index_one_offs(const SubgroupWork& work, const TeamWork& team, bool beside_others);
  void write_one_offs(const SubgroupWork& work, const TeamWork& team, Stamp stamp, TimeMs played);
};

}  // namespace teamskill
