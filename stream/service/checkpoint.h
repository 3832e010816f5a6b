// A pool's state at one place in its journal: in memory, and stored. It holds no player's name.
#pragma once

#include <memory>
#include <vector>

#include "stream/pool.h"
#include "stream/service/ledger.h"
#include "stream/storage/checkpoint_store.h"
#include "stream/storage/journal.h"

namespace teamskill {

// As readers see it.
struct Committed {
  std::shared_ptr<const PoolSnapshot> snapshot;
  std::shared_ptr<const Ledger> ledger;
  Cursor cursor;
  // While the ledger says `unpublished`: the pool that the output topics still show, if it is
  // known.
  std::shared_ptr<const PoolSnapshot> published;
  // The snapshot's, in the form that a second pool can share. Only the owner's runner changes it.
  std::shared_ptr<Roster> roster;
};

inline CheckpointId checkpoint_id(const Cursor& cursor) {
  return {cursor.entry, cursor.mark.seq, cursor.mark.revision};
}

// As the one who moves it on holds it.
struct WorkingPool {
  Pool pool;
  std::shared_ptr<const Ledger> ledger = std::make_shared<Ledger>();
  Cursor cursor{};
  std::shared_ptr<const PoolSnapshot> published{};
  // It has replayed matches that other mathematics rated, so its checksum may rightly differ.
  bool unverifiable = false;

  Committed committed() { return {pool.snapshot(), ledger, cursor, published, pool.roster()}; }
  const Model& model() { return pool.ladders().front().model(); }
  bool matches_journal() {
    return pool.ladders().front().totals().checksum == cursor.mark.checksum;
  }
};

struct StoredCheckpoint {
  CheckpointStore* store = nullptr;
  CheckpointId id;
};

struct CheckpointHead {
  Cursor cursor;
  std::shared_ptr<const Ledger> ledger;
};

// Newest first, and the local copy before the shared one, which may be null.
Attempt<std::vector<StoredCheckpoint>> list_checkpoints(CheckpointStore& local,
                                                        CheckpointStore* shared);

Attempt<> write_checkpoint(CheckpointStore& store, const Committed& committed);
Attempt<> copy_checkpoint(const StoredCheckpoint& from, CheckpointStore& to);

// A lasting fault means that this checkpoint cannot be used.
Attempt<CheckpointHead> read_checkpoint_head(const StoredCheckpoint& stored);
// The pool gets the checkpoint's own rules, and the scored models of `config`. With no store, it
// is the empty pool that comes before the journal's first entry.
Attempt<WorkingPool> load_start(const StoredCheckpoint& stored, const PoolConfig& config,
                                std::shared_ptr<Roster> roster);

}  // namespace teamskill
