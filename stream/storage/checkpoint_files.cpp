// A checkpoint on disk is one file: each chunk after its length, in four bytes.
#include <fmt/format.h>

#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "stream/storage/checkpoint_store.h"
#include "stream/storage/checksum.h"
#include "stream/storage/staged_file.h"

namespace teamskill {
namespace {

std::string name_of(const CheckpointId& id) {
  return fmt::format("checkpoint-{:012}-{}-{}", id.entry, id.seq, id.revision);
}

class FileChunkWriter final : public ChunkWriter {
 public:
  FileChunkWriter(Disk& disk, const CheckpointId& id) : file_(disk, "checkpoint.new"), id_(id) {}

  Attempt<> add(std::string_view chunk) override {
    const auto size = static_cast<std::uint32_t>(chunk.size());
    TEAMSKILL_TRY(file_.append(bytes_of(size)));
    return file_.append(chunk);
  }
  Attempt<> finish() override { return file_.publish(name_of(id_)); }

 private:
  StagedFile file_;
  CheckpointId id_;
};

class FileChunkReader final : public ChunkReader {
 public:
  explicit FileChunkReader(std::unique_ptr<File> file) : file_(std::move(file)) {}

  Attempt<std::optional<std::string_view>> next() override {
    std::uint32_t size = 0;
    TEAMSKILL_TRY(take(sizeof size));
    if (chunk_.size() < sizeof size) return std::optional<std::string_view>();
    std::memcpy(&size, chunk_.data(), sizeof size);
    if (size > stored_record_bytes_max) return lasting_fault("a chunk's length is damaged");
    TEAMSKILL_TRY(take(size));
    return std::optional<std::string_view>(chunk_);
  }

 private:
  Attempt<> take(std::size_t size) {
    chunk_.resize(size);
    const auto count = file_->read(offset_, chunk_);
    TEAMSKILL_TRY(count);
    chunk_.resize(*count);
    offset_ += *count;
    return done;
  }

  std::unique_ptr<File> file_;
  std::uint64_t offset_ = 0;
  std::string chunk_;
};

class CheckpointFiles final : public CheckpointStore {
 public:
  explicit CheckpointFiles(std::shared_ptr<Disk> disk) : disk_(std::move(disk)) {}

  Attempt<std::vector<CheckpointId>> list() override {
    const auto names = disk_->list();
    TEAMSKILL_TRY(names);
    std::vector<CheckpointId> ids;
    for (const std::string& name : *names) {
      CheckpointId id;
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): printed back to check.
      const int found = std::sscanf(name.c_str(), "checkpoint-%" SCNu64 "-%" SCNu64 "-%" SCNu64,
                                    &id.entry, &id.seq, &id.revision);
      if (found == 3 && name == name_of(id)) ids.push_back(id);
    }
    return ids;
  }

  Attempt<std::unique_ptr<ChunkReader>> open(const CheckpointId& id) override {
    auto file = disk_->open(name_of(id));
    TEAMSKILL_TRY(file);
    return std::unique_ptr<ChunkReader>(std::make_unique<FileChunkReader>(std::move(*file)));
  }

  Attempt<std::unique_ptr<ChunkWriter>> create(const CheckpointId& id) override {
    return std::unique_ptr<ChunkWriter>(std::make_unique<FileChunkWriter>(*disk_, id));
  }

  Attempt<> remove(const CheckpointId& id) override { return disk_->remove(name_of(id)); }

 private:
  std::shared_ptr<Disk> disk_;
};

}  // namespace

std::unique_ptr<CheckpointStore> make_checkpoint_files(std::shared_ptr<Disk> disk) {
  return std::make_unique<CheckpointFiles>(std::move(disk));
}

}  // namespace teamskill
