// Records in a local file, each with a header that says which transaction it belongs to.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "stream/storage/disk.h"
#include "stream/storage/transport.h"

namespace teamskill {

struct StoredRecord {
  std::int64_t offset = 0;
  std::int64_t transaction_start = 0;  // Where the journal ended before the record's transaction.
  bool last = false;                   // Of its transaction, in this file.
  Record record;
};

void append_stored_record(std::string& out, const StoredRecord& stored);

// Reads a file's records from its start.
class RecordScanner {
 public:
  static Attempt<RecordScanner> open(Disk& disk, const std::string& name);

  // Reads no byte from `size` on. Nothing if no sound record starts at `position`. The record's
  // bytes are valid until the next call.
  Attempt<std::optional<StoredRecord>> next(std::uint64_t size);
  // Like `next`, but steps over damage to the first sound record after it.
  Attempt<std::optional<StoredRecord>> next_sound(std::uint64_t size);

  std::uint64_t position() const { return position_; }
  std::uint64_t size_at_opening() const { return size_at_opening_; }
  Fault damage_at(std::uint64_t position) const;

 private:
  // The bytes from `position_` on: at least `wanted` of them, unless `size` comes first.
  Attempt<std::string_view> look(std::size_t wanted, std::uint64_t size);

  std::unique_ptr<File> file_;
  std::string path_;
  std::uint64_t size_at_opening_ = 0;
  std::uint64_t position_ = 0;
  std::string buffer_;
  std::uint64_t buffer_position_ = 0;
};

}  // namespace teamskill
