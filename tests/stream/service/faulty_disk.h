// A disk in memory that keeps only what POSIX promises.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "stream/storage/disk.h"
#include "tests/stream/service/mischief.h"

namespace teamskill {

class FaultyDisk final : public Disk {
 public:
  explicit FaultyDisk(Mischief& mischief) : mischief_(mischief) {}

  std::string path_of(const std::string& name) const override { return "disk/" + name; }
  Attempt<std::vector<std::string>> list() override;
  Attempt<std::unique_ptr<File>> open(const std::string& name) override;
  Attempt<std::unique_ptr<File>> create(const std::string& name) override;
  Attempt<> rename(const std::string& from, const std::string& to) override;
  Attempt<> remove(const std::string& name) override;
  Attempt<> sync() override;

  // Each unsynced write is kept, lost or torn, and some of the latest changes of name are undone.
  void lose_power();
  void wipe();
  std::vector<std::string> names(std::string_view prefix = {}) const;
  std::string bytes(const std::string& name) const;
  void put(const std::string& name, const std::string& bytes);
  void flip_byte(const std::string& name, std::size_t position);

  bool full = false;

 private:
  struct Inode;
  class OpenFile;
  using Folder = std::map<std::string, std::shared_ptr<Inode>>;

  Mischief& mischief_;
  std::vector<Folder> history_{1};  // The durable folder, then each later state of it.
};

}  // namespace teamskill
