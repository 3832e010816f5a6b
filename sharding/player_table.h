#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "ratings/match.h"
#include "ratings/rated.h"
#include "sharding/row_table.h"

namespace teamskill {

// A row that no match or edit has touched is all zero.
inline bool has_rating(const PlayerState& player) {
  return player.matches != 0 || player.last_played != 0;
}

// The part of the player table that a reader may see.
struct PlayerHorizon {
  Seq seq = 0;
  std::uint64_t edits = 0;
};

// Players' rows by number, and the before-images that let a reader see them as they were. A row
// needs no lock: only the one match of a wave that holds the player touches it.
class PlayerTable {
 public:
  explicit PlayerTable(std::size_t row_bytes) : rows(row_bytes) {}

  // Each player's row as the reader is to see it; null for one who had no rating.
  void find(std::span<const PlayerNumber> players, const PlayerHorizon& horizon,
            std::span<const PlayerState*> found) const;

  // Room for a before-image of each seat, which the caller fills before it changes the row. Fresh
  // memory is slow to get, so readers are kept out only for `begin_batch`, and not for this.
  void prepare_batch(const MatchList& list);
  PlayerRows& begin_batch();
  // Counts an edit, and keeps the rows as they are if `keep_before_images`.
  void begin_edit(std::span<const PlayerNumber> players, bool keep_before_images);
  // Lets go of what the oldest reader cannot see.
  void release_before(const PlayerHorizon& oldest);
  std::uint64_t edits() const { return edits_; }

  RowTable<PlayerState> rows;

 private:
  struct BatchUndo {
    Seq last_seq = 0;
    std::vector<Match> matches;
    std::vector<PlayerNumber> players;  // By seat.
    PlayerRows before;
  };
  struct EditUndo {
    std::uint64_t edit = 0;
    std::vector<PlayerNumber> players;  // Sorted.
    PlayerRows before;
  };

  // A row that is too new, and the match that made it so.
  struct StepBack {
    std::size_t position = 0;
    const BatchUndo* batch = nullptr;
    const Match* match = nullptr;
  };

  const PlayerState* before_edits(PlayerNumber player, std::uint64_t edits) const;
  void step_back(std::span<const PlayerNumber> players, std::span<StepBack> steps,
                 std::span<const PlayerState*> found) const;

  std::deque<BatchUndo> batches_;
  std::vector<BatchUndo> spare_batches_;
  std::deque<EditUndo> edit_undo_;
  std::uint64_t edits_ = 0;
};

}  // namespace teamskill
