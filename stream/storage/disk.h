// The files of one folder, with no more promised than POSIX does: a crash may tear or lose any
// write before `File::sync`, and undo any creation, renaming or removal before `Disk::sync`.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stream/storage/fault.h"

namespace teamskill {

// One thread at a time may use a file. It stays readable after it is removed or replaced.
class File {
 public:
  virtual ~File() = default;
  virtual Attempt<std::uint64_t> size() = 0;
  // Fills `bytes`, unless the file ends first, and says how many it read.
  virtual Attempt<std::size_t> read(std::uint64_t offset, std::span<char> bytes) = 0;
  // A write that fails may have been done in part.
  virtual Attempt<> write(std::uint64_t offset, std::string_view bytes) = 0;
  virtual Attempt<> truncate(std::uint64_t size) = 0;
  virtual Attempt<> sync() = 0;
  // A hint that what has been synced will not be read soon.
  virtual void drop_from_cache() {}
};

// Any thread may call any method.
class Disk {
 public:
  virtual ~Disk() = default;
  // How messages name a file.
  virtual std::string path_of(const std::string& name) const = 0;
  // Sorted.
  virtual Attempt<std::vector<std::string>> list() = 0;
  virtual Attempt<std::unique_ptr<File>> open(const std::string& name) = 0;
  // Empties a file that exists.
  virtual Attempt<std::unique_ptr<File>> create(const std::string& name) = 0;
  virtual Attempt<> rename(const std::string& from, const std::string& to) = 0;
  virtual Attempt<> remove(const std::string& name) = 0;
  virtual Attempt<> sync() = 0;
};

// Creates the folder if need be and locks it, so a second process is refused.
[[nodiscard]] Result<std::shared_ptr<Disk>> open_disk(const std::string& folder);

}  // namespace teamskill
