#include "stream/storage/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "stream/storage/checksum.h"
#include "stream/storage/wire.h"

namespace teamskill {
namespace {

constexpr std::uint16_t journal_version = 1;

struct PartHeader {
  // Of all that follows it, seeded with that of the part before. The last is the entry's digest.
  std::uint64_t checksum = 0;
  std::uint16_t version = journal_version;
  EntryKind kind = EntryKind::matches;
  std::uint8_t last = 0;
  std::uint32_t part = 0;
  std::uint64_t entry = 0;
};

constexpr std::size_t part_bytes_max = stored_record_bytes_max - sizeof(PartHeader);

Fault damage(std::int64_t offset) {
  return lasting_fault(fmt::format("the journal is damaged at offset {}", offset));
}

}  // namespace

std::vector<Place> places_of(const Positions& positions) {
  std::vector<Place> places;
  places.reserve(positions.size());
  for (const auto& [partition, offset] : positions) places.push_back({partition, offset});
  return places;
}

Mark Mark::of(const PoolSnapshot& snapshot, std::uint64_t effort) {
  const PoolTotals& totals = snapshot.totals;
  return {.seq = totals.seq,
          .rated = totals.rated,
          .duplicates = totals.duplicates,
          .rejected = totals.rejected,
          .revision = totals.revision,
          .roster_size = static_cast<PlayerNumber>(totals.roster_size),
          .checksum = snapshot.ladder().totals().checksum,
          .effort = effort};
}

void Mark::restore(PoolTotals& totals) const {
  totals.seq = seq;
  totals.rated = rated;
  totals.duplicates = duplicates;
  totals.rejected = rejected;
  totals.revision = revision;
  totals.roster_size = roster_size;
}

void Cursor::pass(const Entry& next) {
  entry = next.number;
  digest = next.digest;
  offset = next.offset;
  mark = next.mark;
  for (const auto& [partition, position] : next.moved) positions[partition] = position;
}

void append_entry(std::deque<std::string>& records, Cursor& cursor, EntryKind kind,
                  const Mark& mark, const Positions& positions, std::string_view body) {
  Entry entry;
  entry.number = cursor.entry + 1;
  entry.offset = cursor.offset;
  entry.mark = mark;
  std::ranges::set_difference(positions, cursor.positions,
                              std::inserter(entry.moved, entry.moved.end()));
  TextBuffer front;
  WireWriter wire(front);
  wire.put(mark);
  wire.put(entry.moved);

  std::string_view head = front.view();
  for (std::uint32_t part = 0; !head.empty() || !body.empty(); ++part) {
    const std::string_view of_head = head.substr(0, part_bytes_max);
    const std::string_view of_body = body.substr(0, part_bytes_max - of_head.size());
    head.remove_prefix(of_head.size());
    body.remove_prefix(of_body.size());
    const PartHeader header{.kind = kind,
                            .last = static_cast<std::uint8_t>(head.empty() && body.empty()),
                            .part = part,
                            .entry = entry.number};
    std::string& record = records.emplace_back();
    record.reserve(sizeof header + of_head.size() + of_body.size());
    record.append(bytes_of(header)).append(of_head).append(of_body);
    entry.digest = checksum_of(std::string_view(record).substr(sizeof entry.digest), entry.digest);
    std::memcpy(record.data(), &entry.digest, sizeof entry.digest);
  }
  cursor.pass(entry);
}

JournalReader::JournalReader(Transport& transport, const Cursor& cursor)
    : transport_(&transport), offset_(cursor.offset), last_number_(cursor.entry) {
  if (cursor.entry > 0) digest_to_find_ = cursor.digest;
}

Attempt<JournalReader> JournalReader::open(Transport& transport, const Cursor& cursor) {
  JournalReader reader(transport, cursor);
  TEAMSKILL_TRY(reader.reopen());
  TEAMSKILL_TRY(reader.peek());
  if (reader.digest_to_find_) {
    return lasting_fault(fmt::format("the journal ends before entry {}", cursor.entry));
  }
  return reader;
}

Attempt<JournalReader> JournalReader::open_earliest(Transport& transport) {
  JournalReader reader(transport, {});
  reader.starts_anywhere_ = true;
  TEAMSKILL_TRY(reader.reopen());
  return reader;
}

Attempt<> JournalReader::reopen() {
  auto log = transport_->open_log(Topic::journal, offset_);
  TEAMSKILL_TRY(log);
  log_ = std::move(*log);
  return done;
}

Attempt<const Entry*> JournalReader::peek() {
  while (!whole_) {
    const auto record = log_->next();
    TEAMSKILL_TRY(record);
    if (!record->has_value()) return static_cast<const Entry*>(nullptr);
    TEAMSKILL_TRY(add(**record));
  }
  return static_cast<const Entry*>(&entry_);
}

Attempt<const Entry*> JournalReader::await() {
  auto entry = peek();
  if (!entry || *entry != nullptr) return entry;
  TEAMSKILL_TRY(reopen());
  entry = peek();
  if (!entry || *entry != nullptr) return entry;
  return passing_fault(fmt::format("journal entry {} cannot be read yet", last_number_ + 1));
}

Entry JournalReader::take() {
  TEAMSKILL_CHECK(whole_);
  whole_ = false;
  return std::exchange(entry_, {});
}

std::uint64_t JournalReader::matches_behind() const {
  if (!whole_) return 0;
  const auto records =
      static_cast<std::uint64_t>(std::max(log_->end_at_opening(), offset_) - offset_);
  return records * (1 + entry_.mark.effort / std::max<std::uint64_t>(entry_.number, 1));
}

Attempt<> JournalReader::add(const LogRecord& record) {
  offset_ = record.offset + 1;
  const std::string_view bytes = record.record.value;
  PartHeader header;
  if (bytes.size() < sizeof header) return damage(record.offset);
  std::memcpy(&header, bytes.data(), sizeof header);
  entry_.digest = checksum_of(bytes.substr(sizeof header.checksum), entry_.digest);
  if (header.checksum != entry_.digest) return damage(record.offset);
  if (header.version != journal_version) {
    return lasting_fault(
        fmt::format("the journal has format {} from offset {}, which needs a newer teamskill",
                    header.version, record.offset));
  }
  if (header.part != parts_++ || header.kind > EntryKind::command) return damage(record.offset);
  if (header.part == 0) {
    entry_.number = header.entry;
    entry_.offset = record.offset;
    entry_.kind = header.kind;
  }
  entry_.body += bytes.substr(sizeof header);
  if (header.last == 0) return done;
  parts_ = 0;
  return complete();
}

Attempt<> JournalReader::complete() {
  if (std::exchange(starts_anywhere_, false)) last_number_ = entry_.number - 1;
  if (digest_to_find_ && entry_.number <= last_number_) {
    if (entry_.number == last_number_) {
      if (entry_.digest != *digest_to_find_) {
        return lasting_fault(fmt::format("the journal has another entry {}", last_number_));
      }
      digest_to_find_.reset();
    }
    entry_ = {};
    return done;
  }
  if (digest_to_find_ || entry_.number != last_number_ + 1) {
    return lasting_fault(fmt::format("the journal has entry {} at offset {}, where {} should be",
                                     entry_.number, entry_.offset,
                                     last_number_ + (digest_to_find_ ? 0 : 1)));
  }

  WireReader wire(entry_.body);
  wire.get(entry_.mark);
  wire.get(entry_.moved);
  if (wire.failed()) return damage(entry_.offset);
  entry_.body.erase(0, entry_.body.size() - wire.rest().size());
  last_number_ = entry_.number;
  whole_ = true;
  return done;
}

}  // namespace teamskill
