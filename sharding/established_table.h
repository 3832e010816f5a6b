// The protected share of subgroups: declared parties, and subgroups that were seen again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "ratings/model.h"
#include "sharding/row_table.h"
#include "sharding/subgroup_budget.h"
#include "sharding/subgroup_key.h"
#include "sharding/tag_index.h"

namespace teamskill {

// Threads may all find, or all `insert` and `write` rows that are theirs alone. The rest needs the
// table alone, though `choose_eviction` leaves readers undisturbed.
class EstablishedTable {
 public:
  using RowNumber = std::uint32_t;
  using UndoNumber = std::uint32_t;  // Wraps around.
  static constexpr RowNumber absent = TagIndex::absent;

  struct Version {
    SubgroupState state;
    Seq seq = 0;
    Stamp stamp = 0;  // Below the floor, the subgroup is evicted.
  };

  // The rows that raising the floor would evict.
  struct Eviction {
    Stamp floor = 0;
    std::uint64_t room = 0;
    std::vector<RowNumber> rows;
  };

  void prefetch(std::uint64_t hash) const {
    index(hash).prefetch(static_cast<std::uint32_t>(hash));
  }

  // The likely row, from the index alone. If there is none, the subgroup is not here.
  RowNumber guess(std::uint64_t hash) const {
    return index(hash).guess(static_cast<std::uint32_t>(hash));
  }
  [[gnu::always_inline]] void prefetch_row(RowNumber row) const {
    teamskill::prefetch(&rows_[row], sizeof(Row));
  }

  RowNumber find(std::uint64_t hash, RowNumber guess, const SubgroupKey& key,
                 const SubgroupHorizon& horizon) const {
    const auto matches = [&](RowNumber row) {
      return key.equals(members(row)) && version(row, horizon) != nullptr;
    };
    if (guess == absent || matches(guess)) return guess;
    return index(hash).find(static_cast<std::uint32_t>(hash), matches);
  }

  // Null if the reader is not to see the row.
  const Version* version(RowNumber row, const SubgroupHorizon& horizon) const {
    const Entry* entry = &rows_[row].entry;
    while (entry->version.seq > horizon.seq) entry = &undo_[entry->previous - first_undo_];
    return entry->version.stamp >= horizon.established_floor ? &entry->version : nullptr;
  }

  std::span<const PlayerNumber> members(RowNumber row) const {
    const Row& found = rows_[row];
    if (found.entry.size > found.members.size()) return large_teams_.at(row);
    return {found.members.data(), found.entry.size};
  }

  // A row for a new subgroup, to `insert` and then `write`.
  RowNumber allocate(std::size_t members);
  void insert(RowNumber row, std::uint64_t hash, const SubgroupKey& key);
  // Room for the before-images of the next `count` writes, numbered on from the result.
  UndoNumber reserve_undo(std::size_t count);
  void write(RowNumber row, const Version& version) { rows_[row].entry.version = version; }
  void keep_before_image(RowNumber row, UndoNumber undo) {
    undo_[undo - first_undo_] = rows_[row].entry;
    rows_[row].entry.previous = undo;
  }

  Eviction choose_eviction(std::uint64_t budget, Stamp now) const;
  void evict(const Eviction& eviction);
  void restore_evictions(std::uint64_t evicted, Stamp floor);
  // Frees what the oldest reader cannot see.
  void release_before(Stamp floor, UndoNumber undo);

  Stamp floor() const { return floor_; }
  UndoNumber next_undo() const { return first_undo_ + static_cast<UndoNumber>(undo_.size()); }
  std::size_t row_count() const { return rows_.size(); }
  ShareTotals totals(std::uint64_t matches) const {
    return {room_, evicted_, matches + 1 - floor_};
  }

 private:
  static constexpr std::size_t stripe_count = 16;

  struct Entry {
    Version version;
    UndoNumber previous = 0;
    std::uint32_t size = 0;
  };
  struct Row {
    Entry entry;
    std::array<PlayerNumber, every_subset_team_max> members;
  };
  struct Stripe {
    TagIndex index;
    std::mutex mutex;  // Held to insert, and never with another.
  };

  const TagIndex& index(std::uint64_t hash) const { return stripes_[hash % stripe_count].index; }

  std::array<Stripe, stripe_count> stripes_;
  RowTable<Row> rows_;
  std::mutex large_teams_mutex_;
  std::unordered_map<RowNumber, std::vector<PlayerNumber>> large_teams_;

  std::deque<Entry> undo_;
  UndoNumber first_undo_ = 0;
  // Evicted rows stay indexed until they are reused, which spreads the cost of removing them.
  std::deque<RowNumber> evicted_rows_;
  Stamp reusable_below_ = 1;
  Stamp floor_ = 1;
  std::uint64_t room_ = 0;
  std::uint64_t evicted_ = 0;
};

}  // namespace teamskill
