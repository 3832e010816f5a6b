// A pool's slow work, done beside its rating: publishing a revision, writing checkpoints, and
// removing those and the journal that are no longer needed.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "stream/service/pool_context.h"
#include "stream/service/runner.h"

namespace teamskill {

class Housekeeper {
 public:
  Housekeeper(PoolContext& context, Runner& runner) : context_(context), runner_(runner) {}

  // Does whatever is due, and says whether anything was. Any thread may call it.
  Attempt<bool> step();
  // Once the pool has drained: checkpoints its last state.
  Attempt<> finish(bool was_owner);

  // While it is held, `step` does nothing but checkpoint, so the journal keeps its start and the
  // holder alone publishes. An operator's action holds it throughout.
  [[nodiscard]] std::unique_lock<std::mutex> reserve() { return std::unique_lock(reserved_); }

 private:
  Attempt<bool> checkpoint(bool owner, bool last, bool may_prune);
  bool is_due(const Committed& state) const;
  Attempt<> share(CheckpointStore& shared, bool last);
  Attempt<> prune(CheckpointStore& store, const Committed& state, bool trims_journal);

  PoolContext& context_;
  Runner& runner_;
  std::mutex reserved_;  // Taken before `mutex_`.

  std::mutex mutex_;
  bool knows_newest_ = false;
  std::optional<CheckpointHead> newest_;  // On the local disk.
  bool share_pending_ = false;
  bool prune_pending_ = true;
};

}  // namespace teamskill
