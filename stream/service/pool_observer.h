#pragma once

#include <memory>

#include "stream/batch.h"
#include "stream/pool.h"

namespace teamskill {

// Told of all that a pool commits, whether this process rated it or read it from the journal.
// Calls come in order, one at a time, after `LivePool::snapshot` shows them. They hold up the next
// commit, so keep the pointer and do anything long on another thread.
class PoolObserver {
 public:
  virtual ~PoolObserver() = default;

  // Anything may have changed: the pool was loaded, or an operator recomputed it, imported ratings,
  // closed a season or erased a player. Null when this process no longer holds the pool.
  virtual void pool_reset(const std::shared_ptr<const PoolSnapshot>& snapshot) = 0;

  // Rated with Detail::full, with `after` set. Names are in `after->roster`; a `journalled` batch
  // has no `names`, events, duplicates or rejections. A load ends with the journal's last batches.
  virtual void batch_committed(const std::shared_ptr<const Batch>& batch) = 0;
};

}  // namespace teamskill
