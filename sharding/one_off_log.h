// The share of subgroups that have played once. Under open matchmaking that is nearly all of them,
// and nearly none returns, so it is built for writing: a team's subgroups are appended as one
// record that never changes, and the oldest epochs fall off the end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>

#include "ratings/model.h"
#include "sharding/chunk_log.h"
#include "sharding/gate.h"
#include "sharding/recent_index.h"
#include "sharding/subgroup_budget.h"
#include "sharding/subgroup_key.h"

namespace teamskill {

struct __attribute__((packed, aligned(4))) OneOffState {
  double mean = 0;
  double variance = -1;  // Negative where the subgroup is not held here.
  float extra = 0;
};

// Followed by the members, then by one OneOffState for each of the team's subgroups. Checkpoints
// store records as they are.
struct OneOffRecord {
  std::uint32_t words = 0;  // The whole record's length. 0 marks the unused end of a chunk.
  std::uint16_t team_size = 0;
  Levels levels = 0;
  // Not 0 if no two members had met. Such a record is indexed by its pairs alone, since a larger
  // subgroup can be found through its first pair; any other by each subgroup that it holds.
  std::uint8_t strangers = 0;
  Stamp stamp = 0;
  TimeMs played = no_time;

  static std::uint32_t words_for(std::size_t team_size, std::size_t subgroups);
  std::span<PlayerNumber> members() {
    return {reinterpret_cast<PlayerNumber*>(this + 1), team_size};
  }
  std::span<const MemberMask> masks() const { return subgroup_masks(team_size, levels); }
  OneOffState* states() { return reinterpret_cast<OneOffState*>(members().data() + team_size); }
};

// Threads may all find, or all write the records that they reserved. The rest needs it alone.
class OneOffLog {
 public:
  RecentIndex::Filter filter() const { return index_.filter(); }

  // Searches the records indexed under `hash`: the subgroup's own, or that of its first pair.
  std::optional<SubgroupState> find(std::uint64_t hash, const SubgroupKey& key,
                                    const SubgroupHorizon& horizon) const {
    std::optional<SubgroupState> state;
    index_.find(hash, [&](std::uint64_t position) {
      if (position >= horizon.one_off_tail && position < horizon.one_off_head) {
        state = read(record(position), key);
      }
      return state.has_value();
    });
    return state;
  }

  // Makes room for `words` more of records, with `keys` more to index. Readers pass while it
  // gets fresh memory or builds a larger index, which take milliseconds and up to a second.
  void prepare(Stamp stamp, std::uint64_t words, std::uint64_t keys, Workers& workers,
               Gate::WriteLock& lock);
  // Appends a record, for the caller to write and `index`.
  std::uint64_t reserve(std::size_t team_size, std::size_t subgroups, std::size_t keys);
  OneOffRecord& record(std::uint64_t position) const {
    return *reinterpret_cast<OneOffRecord*>(&log_[position]);
  }
  void index(std::uint64_t hash, std::uint64_t position, bool beside_others) {
    beside_others ? index_.insert_locked(hash, position) : index_.insert(hash, position);
  }
  // Appends and indexes a stored record. False if it is not a valid next record.
  [[nodiscard]] bool restore(std::span<std::uint64_t> words, Stamp now, Workers& workers,
                             Gate::WriteLock& lock);
  void restore_evictions(std::uint64_t evicted, Stamp complete_from);

  // Drops whole epochs, oldest first, until it is within budget and none is older than `floor`.
  void evict(std::uint64_t budget, Stamp floor);
  // Frees what lies before the oldest reader's tail.
  void release_before(std::uint64_t tail);

  // The first record at or after a position that is below the head.
  std::uint64_t record_from(std::uint64_t position) const;
  std::uint64_t tail() const { return tail_.position; }
  std::uint64_t head() const { return head_.position; }
  ShareTotals totals(std::uint64_t matches) const;

 private:
  // A place in the log, with running counts of what lies before it.
  struct Mark {
    Stamp stamp = 0;
    std::uint64_t position = 0;
    std::uint64_t room = 0;
    std::uint64_t keys = 0;
  };

  static std::optional<SubgroupState> read(OneOffRecord& record, const SubgroupKey& key);
  RecentIndex index_from(std::uint64_t oldest, std::uint64_t capacity, Workers& workers) const;
  std::uint64_t capacity_for(std::uint64_t keys) const;

  ChunkLog<std::uint64_t, NewItems::stale> log_;
  RecentIndex index_;
  std::deque<Mark> epochs_;    // Where each epoch after the tail begins.
  std::deque<Mark> retained_;  // Likewise for those evicted, which a reader may still see.
  Mark tail_;
  Mark head_;
  Stamp complete_from_ = 1;
  std::uint64_t evicted_ = 0;
  std::uint64_t budget_ = 0;  // As of the last eviction.
};

}  // namespace teamskill
