// The journal and the names of an embedded pool, as files that commit together.
//
// A transaction's names are synced first and its journal records second, so it has committed when
// its last journal record is sound. The journal is cut into segments, between transactions.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "stream/storage/disk.h"
#include "stream/storage/transport.h"

namespace teamskill {

// The methods are those of Transport, under the same rules.
class LocalLogs {
 public:
  explicit LocalLogs(std::shared_ptr<Disk> disk, std::uint64_t segment_bytes = 64 << 20);

  // Cuts off what a crash or a failed commit left unfinished. Damage before that is refused.
  Attempt<> repair();
  Attempt<std::int64_t> commit(const Transaction& transaction);
  // A reader must not outlive the logs.
  Attempt<std::unique_ptr<LogReader>> open(Topic topic, std::int64_t offset);
  Attempt<> trim_journal(std::int64_t offset);

 private:
  class Reader;

  // Where the committed part of a log ends.
  struct Tail {
    std::string file;
    std::uint64_t bytes = 0;
    std::int64_t offset = 0;
  };

  Attempt<> find_journal_tail();
  Attempt<> find_names_tail();
  // Keys rise, except when a record replaces an earlier one.
  void note_name_key(std::string_view key);
  Attempt<> compact_names();
  Attempt<> start_segment();
  // The file that holds this offset, and the log's tail.
  std::pair<std::string, Tail> locate(Topic topic, std::int64_t offset);

  std::shared_ptr<Disk> disk_;
  std::uint64_t segment_bytes_;

  // The writer's alone.
  bool tails_found_ = false;
  std::unique_ptr<File> journal_file_;
  std::unique_ptr<File> names_file_;
  std::string highest_name_key_;
  bool names_superseded_ = false;
  std::string buffer_;

  std::mutex mutex_;  // The writer changes the tails under it, and so may read them without.
  std::vector<std::int64_t> segments_;  // The first offset of each.
  Tail journal_;
  Tail names_;
};

}  // namespace teamskill
