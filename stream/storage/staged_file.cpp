#include "stream/storage/staged_file.h"

#include <tuple>

namespace teamskill {
namespace {

// A journal's sync can queue behind every dirty page of the file system, so few are left dirty.
constexpr std::uint64_t unsynced_bytes_max = 32 << 20;

}  // namespace

StagedFile::StagedFile(Disk& disk, std::string staging_name)
    : disk_(disk), staging_name_(std::move(staging_name)) {}

StagedFile::~StagedFile() {
  if (file_) std::ignore = disk_.remove(staging_name_);
}

Attempt<> StagedFile::append(std::string_view bytes) {
  if (!file_) {
    auto created = disk_.create(staging_name_);
    TEAMSKILL_TRY(created);
    file_ = std::move(*created);
  }
  TEAMSKILL_TRY(file_->write(size_, bytes));
  size_ += bytes.size();
  if (size_ - synced_size_ < unsynced_bytes_max) return done;
  synced_size_ = size_;
  TEAMSKILL_TRY(file_->sync());
  // The next pages reuse this memory, where gigabytes of fresh ones would have the kernel reclaim.
  file_->drop_from_cache();
  return done;
}

Attempt<> StagedFile::publish(const std::string& name) {
  TEAMSKILL_TRY(append({}));
  TEAMSKILL_TRY(file_->sync());
  TEAMSKILL_TRY(disk_.rename(staging_name_, name));
  file_.reset();
  return disk_.sync();
}

}  // namespace teamskill
