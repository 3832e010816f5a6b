#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "stream/batch.h"
#include "stream/pool.h"

namespace teamskill {

// How a live pool is run.
struct PoolSettings {
  PoolConfig pool;
  std::function<void(Batch&)> decode;               // Called from many threads at once.
  std::vector<std::string_view> rejection_reasons;  // Those that `decode` gives, for the metrics.
  std::size_t workers = 0;                          // 0 is one for each core.

  // Follows the pool while another process owns it.
  bool standby = false;
  // Goes on from the first event there is when unread ones have expired, instead of stopping.
  bool skip_input_gaps = false;
  // The journal keeps at least this many of the latest matches; 0 keeps them all.
  std::uint64_t journal_horizon = 0;
  // About this many matches pass between checkpoints, and so are replayed by a restart.
  std::uint64_t checkpoint_interval = 1'000'000;
  // The pool keeps a copy of all that changes while an older state is read, as for a checkpoint.
  // To bound that memory, rating waits once it is about this many matches ahead of such a reader.
  std::uint64_t reader_lead_max = 1'000'000;
};

}  // namespace teamskill
