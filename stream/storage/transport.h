// One pool's link with the outside: its input, its journal and its output. Kafka and local files
// each implement it, and all that decides what to read, write or retry lies above it.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stream/batch.h"
#include "stream/storage/checkpoint_store.h"
#include "stream/storage/fault.h"

namespace teamskill {

// `journal` and `names` have one partition. `skills`, `subgroups` and `names` are compacted.
enum class Topic : std::uint8_t { rated, skills, subgroups, metrics, rejected, journal, names };
inline constexpr std::array<std::string_view, 7> topic_suffixes{
    "rated", "skills", "subgroups", "metrics", "rejected", "journal", "names"};

struct Record {
  std::string_view key;    // Empty for none.
  std::string_view value;  // Empty for a tombstone.
};

// Becomes durable and visible as a whole, or not at all. It always holds a journal record.
struct Transaction {
  std::array<std::vector<Record>, topic_suffixes.size()> records;  // By topic, each in order.
  // The next offset of every input partition. The journal holds them too; these are for monitors.
  std::vector<Place> positions;

  std::vector<Record>& operator[](Topic topic) { return records[static_cast<std::size_t>(topic)]; }
  const std::vector<Record>& operator[](Topic topic) const {
    return records[static_cast<std::size_t>(topic)];
  }
};

struct LogRecord {
  std::int64_t offset = 0;
  Record record;
};

// Reads the committed records of the journal or the names, in order, and follows their growth.
// One thread at a time may use it.
class LogReader {
 public:
  virtual ~LogReader() = default;
  // Where the log ended when the reader was opened.
  virtual std::int64_t end_at_opening() const = 0;
  // Blocks until all that was committed at the opening has been handed out. After that it returns
  // at once, with nothing if no record is at hand. The bytes are valid until the next call.
  virtual Attempt<std::optional<LogRecord>> next() = 0;
};

// The offsets that an input partition holds, `end` being one past the last.
struct Extent {
  std::int32_t partition = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;
};

// The input methods, `fence` and `commit`, and the others are called from different threads at
// once. A call that blocks gives up with a `passing` fault within seconds, and is tried again.
class Transport {
 public:
  virtual ~Transport() = default;

  // The consumer group, or empty. A journal that records another is refused before `fence`.
  virtual std::string group() const = 0;
  // The longest output record that can be published; 0 if the output topics are not kept at all.
  virtual std::size_t record_bytes_max() const = 0;
  // Creates what is missing and checks what exists. Called before each load of the pool.
  virtual Attempt<> prepare() = 0;

  // Input, one thread at a time.
  virtual Attempt<std::vector<Extent>> input_extents() = 0;
  // Reads on from these offsets. A partition that is not named starts at its first record.
  virtual Attempt<> seek_input(std::span<const Place> positions) = 0;
  // Adds what has arrived to `events`, in the pool's order, without waiting; perhaps nothing.
  // After a fault the caller checks the extents and seeks again.
  virtual Attempt<> read_input(Batch& batch) = 0;
  // Returns when there may be input, on `wake`, or after `timeout`.
  virtual void wait_for_input(std::chrono::milliseconds timeout) = 0;
  // The next offset of every partition, past any transaction markers that follow what was read.
  virtual std::vector<Place> input_reached() = 0;
  // How many events have not been read yet, as far as is known without asking.
  virtual std::uint64_t unread_input() = 0;
  // Any thread may call it. With nobody waiting, it cuts the next wait short.
  virtual void wake() = 0;

  // Writing, one thread at a time.
  // Becomes the only writer. On return every earlier transaction, of any process, has either
  // committed or never will, so readers opened afterwards see the whole journal.
  virtual Attempt<> fence() = 0;
  // Returns one past the offset of its last journal record. After any fault the outcome counts as
  // unknown: the caller fences again and reads what the journal holds. The records' bytes are
  // borrowed only until it returns.
  virtual Attempt<std::int64_t> commit(const Transaction& transaction) = 0;
  // The pool has gone to another process: lets go of what reading input and writing hold. Neither
  // is in progress, and `fence` and `seek_input` come before they start again.
  virtual void release() = 0;

  // Any thread. An offset that has been trimmed away reads from the first record there is.
  virtual Attempt<std::unique_ptr<LogReader>> open_log(Topic topic, std::int64_t offset) = 0;
  // Allows the journal's records before this offset to be deleted.
  virtual Attempt<> trim_journal(std::int64_t offset) = 0;
  // The checkpoints that outlive this machine's disk, or null.
  virtual CheckpointStore* shared_checkpoints() = 0;
};

}  // namespace teamskill
