// Rating the journal's matches again, through the same pipeline as rated them first.
#pragma once

#include <functional>
#include <memory>

#include "stream/pipeline.h"
#include "stream/service/checkpoint.h"
#include "stream/storage/journal.h"

namespace teamskill {

struct ReplayPlan {
  // False ends the run before this entry.
  std::function<bool(const Entry&)> wanted;
  // Given, history is being changed, and the journal's checksums do not apply.
  const MatchEdits* edits = nullptr;
  // Given, it gets each batch in full detail with its snapshot, and the place after it.
  std::function<void(const std::shared_ptr<Batch>&, const Cursor&)> visit;
};

// Rates entries until one is a command, is not wanted or is not at hand, and moves the cursor past
// them. After a lasting fault the pool is of no use.
Attempt<> replay_matches(WorkingPool& working, JournalReader& reader, Pipeline& pipeline,
                         const ReplayPlan& plan);

// Fails if the pool's ratings are not those that the journal says it should have by now.
Attempt<> verify_replay(WorkingPool& working);

Attempt<PoolCommand> command_of(const Entry& entry);
Fault unusable_entry(std::uint64_t number, std::string_view cause);

}  // namespace teamskill
