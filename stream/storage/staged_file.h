#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "stream/storage/disk.h"

namespace teamskill {

// A file that takes its name only once it is whole and durable. Dropped before that, it is removed.
// The staging name is fixed, so what a crash leaves behind is overwritten by the next try.
class StagedFile {
 public:
  StagedFile(Disk& disk, std::string staging_name);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  Attempt<> append(std::string_view bytes);
  Attempt<> publish(const std::string& name);

 private:
  Disk& disk_;
  std::string staging_name_;
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
  std::uint64_t synced_size_ = 0;
};

}  // namespace teamskill
