// Brings a pool up to the end of its journal and keeps it there: recovery and standing by are the
// same work. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "stream/pipeline.h"
#include "stream/service/checkpoint.h"
#include "stream/service/pool_context.h"
#include "stream/storage/name_log.h"

namespace teamskill {

class Follower {
 public:
  enum class Progress : std::uint8_t {
    moved,
    at_end,
    lacks_names,  // The next entry's names have not arrived; on Kafka they may trail it a little.
  };

  // Starts from the newest checkpoint that is sound, or else from the journal's first entry.
  static Attempt<std::unique_ptr<Follower>> load(PoolContext& context, Workers& workers);

  Follower(PoolContext& context, Workers& workers, WorkingPool working, NameLog names);

  // Does a bounded piece of work, unless history was amended. After a passing fault call it again.
  Attempt<Progress> advance();
  // Lets go of the readers, so that `advance` next reads all that is committed by then.
  void close();

  WorkingPool& working() { return working_; }
  NameLog& names() { return names_; }
  // One past the last record read.
  std::int64_t journal_offset() const { return reader_->offset(); }

 private:
  Attempt<Progress> read_on();
  Attempt<> replay();
  Attempt<> apply(const Entry& entry);
  Attempt<> recompute(const Entry& entry, std::shared_ptr<const Ledger> ledger);
  Attempt<> become(std::shared_ptr<const Ledger> ledger, std::uint64_t entry);
  void show();

  PoolContext& context_;
  Pipeline pipeline_;
  WorkingPool working_;
  NameLog names_;
  std::optional<JournalReader> reader_;
  bool shown_ = false;  // Whether the bulletin has the pool as it stands.
  bool reached_end_ = false;
};

}  // namespace teamskill
