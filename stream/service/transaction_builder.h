// Turns an owner's work into transactions, and keeps the journal's numbering. One thread at a time
// may use it.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metrics/score_windows.h"
#include "sharding/player_set.h"
#include "stream/service/checkpoint.h"
#include "stream/service/pool_context.h"
#include "stream/service/record_buffer.h"
#include "stream/storage/name_log.h"

namespace teamskill {

// A command that has been applied to the pool, and has yet to be journalled.
struct CommandWork {
  PoolCommand command;
  std::shared_ptr<const PoolSnapshot> after{};      // Null if it changed nothing.
  std::shared_ptr<const PoolSnapshot> published{};  // For one that revises: the pool before it.
  std::optional<Positions> positions{};
  RecordBuffer records{};
};

// Some batches or one command, ready to be sent as often as it takes.
struct Parcel {
  Transaction transaction;
  Cursor before;
  std::vector<Committed> states;                // After each of its entries.
  std::vector<std::shared_ptr<Batch>> batches;  // One for each entry, or none.
  std::optional<CommandWork> command;

  // What the transaction's records point into, besides the above.
  std::deque<std::string> journal;
  std::vector<NameBlock> names;
  RecordBuffer metrics;
};

class TransactionBuilder {
 public:
  TransactionBuilder(PoolContext& context, Committed start, NameLog& names);

  // `offset` is where the journal ends.
  std::unique_ptr<Parcel> build(std::vector<std::shared_ptr<Batch>> batches, std::int64_t offset);
  std::unique_ptr<Parcel> build(CommandWork work, std::int64_t offset);

  // When the oldest match that no metrics record covers was rated. Any command ends the windows.
  std::optional<TimeMs> windows_open_since() const { return windows_open_since_; }

  // From now until the publication ends, a note's record is dropped if a batch has published its
  // key meanwhile. `unsettled` is a parcel that is built but not known to have committed, or null.
  void begin_publication(const Parcel* unsettled);

 private:
  std::unique_ptr<Parcel> open(std::int64_t offset);
  void add_entry(Parcel& parcel, EntryKind kind, std::uint64_t effort, const Positions& positions,
                 std::string_view body);
  void add_batch_records(Parcel& parcel);
  void add_scores(Parcel& parcel, Batch& batch);
  void end_windows(Parcel& parcel);
  void add_window(Parcel& parcel, std::size_t model, const ScoreWindow& window) const;
  void seal(Parcel& parcel);
  void note_published_keys(const Transaction& transaction);

  PoolContext& context_;
  NameLog& names_;
  Committed state_;
  std::vector<ScoreWindows> windows_;  // By model.
  std::optional<TimeMs> windows_open_since_;
  PlayerSet players_seen_;  // Empty between transactions.
  boost::unordered_flat_set<std::string_view> subgroups_seen_;
  std::optional<std::map<Topic, boost::unordered_flat_set<std::string>>> overtaken_;
};

}  // namespace teamskill
