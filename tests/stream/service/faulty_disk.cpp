#include "tests/stream/service/faulty_disk.h"

#include <optional>

namespace teamskill {
namespace {

Fault disk_fault() { return passing_fault("disk: Input/output error"); }

// With no bytes, it sets the file's size to `offset`.
struct Change {
  std::uint64_t offset = 0;
  std::optional<std::string> bytes;

  void apply(std::string& file) const {
    if (!bytes) return file.resize(offset);
    file.resize(std::max<std::size_t>(file.size(), offset + bytes->size()));
    file.replace(offset, bytes->size(), *bytes);
  }
};

}  // namespace

struct FaultyDisk::Inode {
  std::string cached;
  std::string durable;
  std::vector<Change> unsynced;

  void change(Change change) {
    change.apply(cached);
    unsynced.push_back(std::move(change));
  }
};

class FaultyDisk::OpenFile final : public File {
 public:
  OpenFile(FaultyDisk& disk, std::shared_ptr<Inode> inode)
      : disk_(disk), mischief_(disk.mischief_), inode_(std::move(inode)) {}

  Attempt<std::uint64_t> size() override { return inode_->cached.size(); }

  Attempt<std::size_t> read(std::uint64_t offset, std::span<char> bytes) override {
    if (mischief_.strikes()) return disk_fault();
    const std::string& file = inode_->cached;
    return file.copy(bytes.data(), bytes.size(), std::min<std::size_t>(offset, file.size()));
  }

  Attempt<> write(std::uint64_t offset, std::string_view bytes) override {
    if (mischief_.dead) return disk_fault();
    const bool fails = mischief_.strikes() || disk_.full;
    if (fails) bytes = bytes.substr(0, mischief_.dice.below(bytes.size() + 1));
    inode_->change({offset, std::string(bytes)});
    if (fails) return disk_.full ? passing_fault("disk: No space left on device") : disk_fault();
    return done;
  }

  Attempt<> truncate(std::uint64_t size) override {
    if (mischief_.strikes()) return disk_fault();
    inode_->change({size, std::nullopt});
    return done;
  }

  Attempt<> sync() override {
    if (mischief_.strikes()) return disk_fault();
    inode_->durable = inode_->cached;
    inode_->unsynced.clear();
    return mischief_.strikes() ? Attempt<>(disk_fault()) : done;
  }

 private:
  FaultyDisk& disk_;
  Mischief& mischief_;
  std::shared_ptr<Inode> inode_;
};

Attempt<std::vector<std::string>> FaultyDisk::list() {
  if (mischief_.strikes()) return disk_fault();
  return names();
}

Attempt<std::unique_ptr<File>> FaultyDisk::open(const std::string& name) {
  if (mischief_.strikes() || !history_.back().contains(name)) return disk_fault();
  return std::unique_ptr<File>(std::make_unique<OpenFile>(*this, history_.back().at(name)));
}

Attempt<std::unique_ptr<File>> FaultyDisk::create(const std::string& name) {
  if (mischief_.strikes()) return disk_fault();
  Folder next = history_.back();
  next.try_emplace(name, std::make_shared<Inode>()).first->second->change({0, std::nullopt});
  history_.push_back(std::move(next));
  return open(name);
}

Attempt<> FaultyDisk::rename(const std::string& from, const std::string& to) {
  if (mischief_.strikes() || !history_.back().contains(from)) return disk_fault();
  Folder next = history_.back();
  next[to] = next.at(from);
  next.erase(from);
  history_.push_back(std::move(next));
  return done;
}

Attempt<> FaultyDisk::remove(const std::string& name) {
  if (mischief_.strikes()) return disk_fault();
  Folder next = history_.back();
  next.erase(name);
  history_.push_back(std::move(next));
  return done;
}

Attempt<> FaultyDisk::sync() {
  if (mischief_.strikes()) return disk_fault();
  history_.erase(history_.begin(), history_.end() - 1);
  return done;
}

void FaultyDisk::lose_power() {
  Luck& dice = mischief_.dice;
  history_ = {history_[dice.below(history_.size())]};
  for (const auto& [name, inode] : history_.back()) {
    for (Change& change : inode->unsynced) {
      if (dice.percent(30)) continue;
      if (change.bytes && !change.bytes->empty() && dice.percent(50)) {
        std::string& bytes = *change.bytes;
        const std::size_t at = dice.below(bytes.size());
        const std::size_t hole = 1 + dice.below(bytes.size() - at);
        dice.percent(50) ? bytes.erase(at) : bytes.replace(at, hole, hole, '\0');
      }
      change.apply(inode->durable);
    }
    inode->unsynced.clear();
    inode->cached = inode->durable;
  }
}

void FaultyDisk::wipe() { history_ = {Folder()}; }

std::vector<std::string> FaultyDisk::names(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const auto& [name, inode] : history_.back()) {
    if (name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

std::string FaultyDisk::bytes(const std::string& name) const {
  return history_.back().at(name)->cached;
}

void FaultyDisk::put(const std::string& name, const std::string& bytes) {
  history_.erase(history_.begin(), history_.end() - 1);
  history_.back()[name] = std::make_shared<Inode>(Inode{bytes, bytes, {}});
}

void FaultyDisk::flip_byte(const std::string& name, std::size_t position) {
  std::string changed = bytes(name);
  changed.at(position) ^= 0x20;
  put(name, changed);
}

}  // namespace teamskill
