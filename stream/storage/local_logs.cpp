#include "stream/storage/local_logs.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "stream/storage/record_file.h"
#include "stream/storage/staged_file.h"

namespace teamskill {
namespace {

constexpr std::string_view segment_prefix = "journal-";
constexpr const char* names_name = "names";
constexpr const char* names_staging_name = "names.new";

std::string segment_name(std::int64_t first_offset) {
  return fmt::format("{}{:012}", segment_prefix, first_offset);
}

std::vector<std::int64_t> segments_among(const std::vector<std::string>& names) {
  std::vector<std::int64_t> segments;
  for (const std::string& name : names) {
    if (!name.starts_with(segment_prefix)) continue;
    std::int64_t first = 0;
    std::from_chars(name.data() + segment_prefix.size(), name.data() + name.size(), first);
    if (name == segment_name(first)) segments.push_back(first);
  }
  return segments;
}

// Calls `visit` for each record, until the end or one that is not sound.
template <typename Visit>
Attempt<> scan(RecordScanner& scanner, const Visit& visit) {
  while (true) {
    const auto stored = scanner.next(scanner.size_at_opening());
    TEAMSKILL_TRY(stored);
    if (!stored->has_value()) return done;
    TEAMSKILL_TRY(visit(**stored));
  }
}

// Writes reach the disk in any order, so sound records may follow a torn one. It is damage, and no
// torn tail, if one of them shows that the transaction it belongs to had committed.
template <typename ProvesCommit>
Attempt<> check_only_torn(RecordScanner& scanner, const ProvesCommit& proves_commit) {
  const std::uint64_t position = scanner.position();
  while (true) {
    const auto stored = scanner.next_sound(scanner.size_at_opening());
    TEAMSKILL_TRY(stored);
    if (!stored->has_value()) return done;
    if (proves_commit(**stored)) return scanner.damage_at(position);
  }
}

Attempt<> cut(Disk& disk, const std::string& name, std::uint64_t size, std::unique_ptr<File>& out) {
  auto file = disk.open(name);
  TEAMSKILL_TRY(file);
  out = std::move(*file);
  TEAMSKILL_TRY(out->truncate(size));
  return out->sync();
}

}  // namespace

class LocalLogs::Reader final : public LogReader {
 public:
  Reader(LocalLogs& logs, Topic topic, std::int64_t offset)
      : logs_(logs),
        topic_(topic),
        offset_(offset),
        end_(logs.locate(topic, offset).second.offset) {}

  std::int64_t end_at_opening() const override { return end_; }

  Attempt<std::optional<LogRecord>> next() override {
    while (true) {
      const auto [file, tail] = logs_.locate(topic_, offset_);
      if (offset_ >= tail.offset) return std::optional<LogRecord>();
      if (file != file_) {
        auto opened = RecordScanner::open(*logs_.disk_, file);
        TEAMSKILL_TRY(opened);
        scanner_ = std::move(*opened);
        file_ = file;
      }
      // Bytes past the tail may yet be cut off and rewritten, so they are not read ahead.
      const auto stored = scanner_.next(file == tail.file ? tail.bytes : UINT64_MAX);
      TEAMSKILL_TRY(stored);
      if (!stored->has_value()) return scanner_.damage_at(scanner_.position());
      const StoredRecord& found = **stored;
      if (found.offset < offset_) continue;
      offset_ = found.offset + 1;
      return std::optional(LogRecord{found.offset, found.record});
    }
  }

 private:
  LocalLogs& logs_;
  Topic topic_;
  std::int64_t offset_;
  std::int64_t end_;
  std::string file_;
  RecordScanner scanner_;
};

LocalLogs::LocalLogs(std::shared_ptr<Disk> disk, std::uint64_t segment_bytes)
    : disk_(std::move(disk)), segment_bytes_(segment_bytes) {}

Attempt<> LocalLogs::repair() {
  // After a failed sync the files can show what the disk does not hold, so they are read only once.
  if (!tails_found_) {
    TEAMSKILL_TRY(find_journal_tail());
    TEAMSKILL_TRY(find_names_tail());
    tails_found_ = true;
  }
  TEAMSKILL_TRY(cut(*disk_, journal_.file, journal_.bytes, journal_file_));
  TEAMSKILL_TRY(disk_->sync());
  if (names_superseded_) return compact_names();
  return cut(*disk_, names_.file, names_.bytes, names_file_);
}

Attempt<> LocalLogs::find_journal_tail() {
  const auto names = disk_->list();
  TEAMSKILL_TRY(names);
  std::vector<std::int64_t> segments = segments_among(*names);
  if (segments.empty()) {
    // The journal's file is made first, so names with no journal mean that it was lost.
    if (std::ranges::binary_search(*names, std::string(names_name))) {
      return lasting_fault(fmt::format("{} has no journal beside it: restore it from a backup",
                                       disk_->path_of(names_name)));
    }
    TEAMSKILL_TRY(disk_->create(segment_name(0)));
    segments.push_back(0);
  }
  TEAMSKILL_TRY(disk_->sync());

  Tail tail{segment_name(segments.back()), 0, segments.back()};
  auto scanner = RecordScanner::open(*disk_, tail.file);
  TEAMSKILL_TRY(scanner);
  std::int64_t expected = tail.offset;
  TEAMSKILL_TRY(scan(*scanner, [&](const StoredRecord& stored) -> Attempt<> {
    if (stored.offset != expected++) return scanner->damage_at(tail.bytes);
    if (!stored.last) return done;
    tail.bytes = scanner->position();
    tail.offset = expected;
    return done;
  }));
  TEAMSKILL_TRY(check_only_torn(*scanner, [&](const StoredRecord& stored) {
    return stored.transaction_start > tail.offset;
  }));
  if (const std::uint64_t torn = scanner->size_at_opening() - tail.bytes; torn > 0) {
    spdlog::warn("{}: cutting off {} bytes of an unfinished commit", disk_->path_of(tail.file),
                 torn);
  }

  const std::scoped_lock lock(mutex_);
  segments_ = std::move(segments);
  journal_ = std::move(tail);
  return done;
}

Attempt<> LocalLogs::find_names_tail() {
  const auto files = disk_->list();
  TEAMSKILL_TRY(files);
  if (!std::ranges::binary_search(*files, std::string(names_name))) {
    TEAMSKILL_TRY(disk_->create(names_name));
  }
  auto scanner = RecordScanner::open(*disk_, names_name);
  TEAMSKILL_TRY(scanner);

  const auto committed = [this](const StoredRecord& stored) {
    return stored.transaction_start < journal_.offset;
  };
  Tail tail{names_name};
  highest_name_key_.clear();
  TEAMSKILL_TRY(scan(*scanner, [&](const StoredRecord& stored) -> Attempt<> {
    if (!committed(stored)) return done;
    note_name_key(stored.record.key);
    tail.bytes = scanner->position();
    tail.offset = stored.offset + 1;
    return done;
  }));
  TEAMSKILL_TRY(check_only_torn(*scanner, committed));

  const std::scoped_lock lock(mutex_);
  names_ = std::move(tail);
  return done;
}

void LocalLogs::note_name_key(std::string_view key) {
  if (key > highest_name_key_) {
    highest_name_key_ = key;
  } else {
    names_superseded_ = true;
  }
}

// Rewrites the file with each key's latest value in its first place, so that an erased name is
// gone.
Attempt<> LocalLogs::compact_names() {
  const auto for_each_name = [this](const auto& visit) -> Attempt<> {
    auto scanner = RecordScanner::open(*disk_, names_name);
    TEAMSKILL_TRY(scanner);
    std::string highest;
    std::int64_t end = 0;
    TEAMSKILL_TRY(scan(*scanner, [&](const StoredRecord& stored) -> Attempt<> {
      if (stored.offset >= names_.offset) return done;
      end = stored.offset + 1;
      const bool first = stored.record.key > highest;
      if (first) highest = stored.record.key;
      return visit(stored, first);
    }));
    const bool whole = end == names_.offset || scanner->position() == scanner->size_at_opening();
    return whole ? Attempt<>(done) : scanner->damage_at(scanner->position());
  };

  std::map<std::string, std::string, std::less<>> replacements;
  TEAMSKILL_TRY(for_each_name([&](const StoredRecord& stored, bool first) -> Attempt<> {
    if (!first) replacements[std::string(stored.record.key)] = stored.record.value;
    return done;
  }));
  StagedFile staged(*disk_, names_staging_name);
  Tail tail{names_name};
  buffer_.clear();
  TEAMSKILL_TRY(for_each_name([&](StoredRecord stored, bool first) -> Attempt<> {
    if (!first) return done;
    if (const auto newer = replacements.find(stored.record.key); newer != replacements.end()) {
      stored.record.value = newer->second;
    }
    append_stored_record(buffer_, stored);
    tail.offset = stored.offset + 1;
    if (buffer_.size() < stored_record_bytes_max) return done;
    tail.bytes += buffer_.size();
    return staged.append(std::exchange(buffer_, {}));
  }));
  tail.bytes += buffer_.size();
  TEAMSKILL_TRY(staged.append(buffer_));
  TEAMSKILL_TRY(staged.publish(names_name));
  {
    const std::scoped_lock lock(mutex_);
    names_ = std::move(tail);
  }
  names_superseded_ = false;
  return cut(*disk_, names_name, names_.bytes, names_file_);
}

Attempt<> LocalLogs::start_segment() {
  Tail tail{segment_name(journal_.offset), 0, journal_.offset};
  auto file = disk_->create(tail.file);
  TEAMSKILL_TRY(file);
  TEAMSKILL_TRY(disk_->sync());
  journal_file_ = std::move(*file);
  const std::scoped_lock lock(mutex_);
  segments_.push_back(tail.offset);
  journal_ = std::move(tail);
  return done;
}

Attempt<std::int64_t> LocalLogs::commit(const Transaction& transaction) {
  if (journal_.bytes >= segment_bytes_) TEAMSKILL_TRY(start_segment());
  const auto append = [&](Topic topic, File& file, Tail& tail) -> Attempt<> {
    const std::vector<Record>& records = transaction[topic];
    if (records.empty()) return done;
    buffer_.clear();
    for (const Record& record : records) {
      append_stored_record(buffer_,
                           {tail.offset++, journal_.offset, &record == &records.back(), record});
    }
    TEAMSKILL_TRY(file.write(tail.bytes, buffer_));
    tail.bytes += buffer_.size();
    return file.sync();
  };
  Tail names = names_;
  Tail journal = journal_;
  TEAMSKILL_TRY(append(Topic::names, *names_file_, names));
  TEAMSKILL_TRY(append(Topic::journal, *journal_file_, journal));
  {
    const std::scoped_lock lock(mutex_);
    names_ = std::move(names);
    journal_ = std::move(journal);
  }

  for (const Record& record : transaction[Topic::names]) note_name_key(record.key);
  if (names_superseded_) TEAMSKILL_TRY(compact_names());
  return journal_.offset;
}

std::pair<std::string, LocalLogs::Tail> LocalLogs::locate(Topic topic, std::int64_t offset) {
  const std::scoped_lock lock(mutex_);
  if (topic == Topic::names) return {names_.file, names_};
  const auto after = std::ranges::upper_bound(segments_, offset);
  return {segment_name(after == segments_.begin() ? *after : *(after - 1)), journal_};
}

Attempt<std::unique_ptr<LogReader>> LocalLogs::open(Topic topic, std::int64_t offset) {
  return std::unique_ptr<LogReader>(std::make_unique<Reader>(*this, topic, offset));
}

Attempt<> LocalLogs::trim_journal(std::int64_t offset) {
  while (true) {
    std::int64_t oldest = 0;
    {
      const std::scoped_lock lock(mutex_);
      if (segments_.size() < 2 || segments_[1] > offset) return done;
      oldest = segments_.front();
    }
    // One at a time, so that a crash leaves no hole.
    TEAMSKILL_TRY(disk_->remove(segment_name(oldest)));
    TEAMSKILL_TRY(disk_->sync());
    const std::scoped_lock lock(mutex_);
    segments_.erase(segments_.begin());
  }
}

}  // namespace teamskill
