#include "stream/storage/record_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "stream/storage/checksum.h"

namespace teamskill {
namespace {

constexpr std::uint8_t record_version = 1;
constexpr std::size_t read_ahead_bytes = 1 << 20;

// The key and the value follow.
struct RecordHeader {
  std::uint32_t header_checksum = 0;  // Of the rest, so that a damaged length is never followed.
  std::uint32_t body_checksum = 0;
  std::uint8_t version = record_version;
  std::uint8_t last = 0;
  std::uint16_t key_size = 0;
  std::uint32_t value_size = 0;
  std::int64_t offset = 0;
  std::int64_t transaction_start = 0;

  std::uint32_t own_checksum() const {
    return static_cast<std::uint32_t>(checksum_of(bytes_of(*this).substr(sizeof header_checksum)));
  }
};

std::uint32_t body_checksum(const Record& record) {
  return static_cast<std::uint32_t>(checksum_of(record.value, checksum_of(record.key)));
}

}  // namespace

void append_stored_record(std::string& out, const StoredRecord& stored) {
  RecordHeader header{.body_checksum = body_checksum(stored.record),
                      .last = static_cast<std::uint8_t>(stored.last),
                      .key_size = static_cast<std::uint16_t>(stored.record.key.size()),
                      .value_size = static_cast<std::uint32_t>(stored.record.value.size()),
                      .offset = stored.offset,
                      .transaction_start = stored.transaction_start};
  header.header_checksum = header.own_checksum();
  out.append(bytes_of(header)).append(stored.record.key).append(stored.record.value);
}

Attempt<RecordScanner> RecordScanner::open(Disk& disk, const std::string& name) {
  auto file = disk.open(name);
  TEAMSKILL_TRY(file);
  const auto size = (*file)->size();
  TEAMSKILL_TRY(size);
  RecordScanner scanner;
  scanner.file_ = std::move(*file);
  scanner.path_ = disk.path_of(name);
  scanner.size_at_opening_ = *size;
  return scanner;
}

Attempt<std::string_view> RecordScanner::look(std::size_t wanted, std::uint64_t size) {
  const std::uint64_t left = size - std::min(size, position_);
  if (position_ + std::min<std::uint64_t>(wanted, left) > buffer_position_ + buffer_.size()) {
    buffer_.resize(std::min<std::uint64_t>(std::max(wanted, read_ahead_bytes), left));
    buffer_position_ = position_;
    const auto count = file_->read(position_, buffer_);
    buffer_.resize(count ? *count : 0);
    TEAMSKILL_TRY(count);
  }
  return std::string_view(buffer_).substr(position_ - buffer_position_, left);
}

Attempt<std::optional<StoredRecord>> RecordScanner::next(std::uint64_t size) {
  const std::optional<StoredRecord> nothing;
  RecordHeader header;
  auto bytes = look(sizeof header, size);
  TEAMSKILL_TRY(bytes);
  if (bytes->size() < sizeof header) return nothing;
  std::memcpy(&header, bytes->data(), sizeof header);
  if (header.header_checksum != header.own_checksum()) return nothing;
  if (header.version != record_version) {
    return lasting_fault(
        fmt::format("{} has format {}, which needs a newer teamskill", path_, header.version));
  }

  if (header.value_size > stored_record_bytes_max) return nothing;
  const std::size_t record_size = sizeof header + header.key_size + header.value_size;
  bytes = look(record_size, size);
  TEAMSKILL_TRY(bytes);
  if (bytes->size() < record_size) return nothing;
  const Record record{bytes->substr(sizeof header, header.key_size),
                      bytes->substr(sizeof header + header.key_size, header.value_size)};
  if (header.body_checksum != body_checksum(record)) return nothing;
  position_ += record_size;
  return std::optional(
      StoredRecord{header.offset, header.transaction_start, header.last != 0, record});
}

Attempt<std::optional<StoredRecord>> RecordScanner::next_sound(std::uint64_t size) {
  for (; position_ + sizeof(RecordHeader) <= size; ++position_) {
    auto found = next(size);
    if (!found || *found) return found;
  }
  return std::optional<StoredRecord>();
}

Fault RecordScanner::damage_at(std::uint64_t position) const {
  return lasting_fault(
      fmt::format("{} is damaged at byte {}: restore it from a backup", path_, position));
}

}  // namespace teamskill
