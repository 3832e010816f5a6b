// Where checkpoints are kept. A store sees only chunks of bytes; their format and checksums are the
// caller's business, and so is falling back when one proves damaged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "stream/storage/disk.h"
#include "stream/storage/fault.h"

namespace teamskill {

// No chunk of a checkpoint, and no record of the journal or the names, is longer.
inline constexpr std::size_t stored_record_bytes_max = 900'000;

struct CheckpointId {
  std::uint64_t entry = 0;  // The last journal entry that it holds.
  Seq seq = 0;
  std::uint64_t revision = 0;

  auto operator<=>(const CheckpointId&) const = default;
};

// Dropped before `finish`, it leaves nothing that `list` shows.
class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;
  // May block, to keep memory flat. The chunk is only borrowed.
  virtual Attempt<> add(std::string_view chunk) = 0;
  // Makes the checkpoint durable and visible, in place of any other with its id.
  virtual Attempt<> finish() = 0;
};

class ChunkReader {
 public:
  virtual ~ChunkReader() = default;
  // The chunks as they were added, each valid until the next call; nothing after the last.
  // A `lasting` fault gives this checkpoint up.
  virtual Attempt<std::optional<std::string_view>> next() = 0;
};

// Several threads may call at once. Calls may block, but give up with a fault in the end.
class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;
  // The finished ones, in any order.
  virtual Attempt<std::vector<CheckpointId>> list() = 0;
  virtual Attempt<std::unique_ptr<ChunkReader>> open(const CheckpointId& id) = 0;
  virtual Attempt<std::unique_ptr<ChunkWriter>> create(const CheckpointId& id) = 0;
  virtual Attempt<> remove(const CheckpointId& id) = 0;
};

[[nodiscard]] std::unique_ptr<CheckpointStore> make_checkpoint_files(std::shared_ptr<Disk> disk);

}  // namespace teamskill
