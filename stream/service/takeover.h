// What is checked before a process starts to rate a pool.
#pragma once

#include <optional>
#include <span>

#include "stream/service/follower.h"
#include "stream/service/pool_context.h"

namespace teamskill {

// What this process would have to journal before rating, if anything. Another group or another
// model than the journal holds is a lasting fault.
Attempt<std::optional<Configure>> configuration_to_journal(const PoolContext& context,
                                                           WorkingPool& working);

// After fencing: brings the pool to the very end of the journal, and checks its names against it.
Attempt<> read_to_end(Follower& follower);

// A position that the input no longer holds is a lasting fault, unless gaps are to be skipped.
Attempt<> fit_positions(const PoolContext& context, std::span<const Extent> extents,
                        Positions& positions);

}  // namespace teamskill
