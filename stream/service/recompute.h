#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "stream/pipeline.h"
#include "stream/service/checkpoint.h"
#include "stream/service/pool_context.h"
#include "stream/service/replay.h"

namespace teamskill {

// A second pool, made from the journal as a ledger's amendments leave it, while the first serves.
class Recompute {
 public:
  enum class Start : std::uint8_t {
    latest,    // From the newest checkpoint that no amendment reaches behind: the least work.
    earliest,  // From as far back as the journal goes: the most history.
  };

  // For looking at history as it is rated again.
  struct Watch {
    std::function<void(const Batch&)> batch;
    std::function<void(const PoolCommand&, const PoolSnapshot& after)> command;
  };

  // Uses no checkpoint beyond entry `limit`. A lasting fault means that the journal no longer
  // reaches back far enough, or is damaged.
  static Attempt<std::unique_ptr<Recompute>> start(PoolContext& context,
                                                   std::shared_ptr<const Ledger> ledger,
                                                   std::shared_ptr<Roster> roster,
                                                   std::uint64_t limit, Start from = Start::latest);

  Recompute(PoolContext& context, std::shared_ptr<const Ledger> ledger, WorkingPool working,
            JournalReader reader);

  // Goes on to the end of this entry, which is committed.
  Attempt<> advance_to(std::uint64_t entry, const Watch& watch = {});

  // Its ledger is the one that was given.
  WorkingPool& working() { return working_; }

 private:
  Attempt<> apply(const Entry& entry, const Watch& watch);

  PoolContext& context_;
  WorkingPool working_;
  JournalReader reader_;
  std::unique_ptr<Workers> workers_;
  Pipeline pipeline_;
};

// Makes the pool anew for the first entry of its journal, whose rules may name any model.
Attempt<> begin_pool(WorkingPool& working, const Rules& rules);

}  // namespace teamskill
