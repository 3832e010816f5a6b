#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "stream/storage/disk.h"

namespace teamskill {
namespace {

namespace fs = std::filesystem;

Fault failure(std::string_view verb, const std::string& path, int code = errno) {
  return passing_fault(
      fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(code)));
}

class PosixFile final : public File {
 public:
  PosixFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  static Attempt<std::unique_ptr<PosixFile>> open(const std::string& path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0640);
    if (descriptor < 0) return failure("open", path);
    return std::make_unique<PosixFile>(descriptor, path);
  }

  Attempt<std::uint64_t> size() override {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) return failure("read", path_);
    return static_cast<std::uint64_t>(status.st_size);
  }

  Attempt<std::size_t> read(std::uint64_t offset, std::span<char> bytes) override {
    std::size_t filled = 0;
    while (filled < bytes.size()) {
      const ssize_t count = ::pread(descriptor_, bytes.data() + filled, bytes.size() - filled,
                                    static_cast<off_t>(offset + filled));
      if (count < 0) return failure("read", path_);
      if (count == 0) break;
      filled += static_cast<std::size_t>(count);
    }
    return filled;
  }

  Attempt<> write(std::uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0) return failure("write", path_);
      bytes.remove_prefix(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
    return done;
  }

  Attempt<> truncate(std::uint64_t size) override {
    if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) return failure("cut", path_);
    return done;
  }

  Attempt<> sync() override {
    if (::fsync(descriptor_) != 0) return failure("sync", path_);
    return done;
  }

  void drop_from_cache() override { ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

  // The kernel lets go of the lock when the process dies, however it dies.
  bool lock() const { return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

 private:
  int descriptor_;
  std::string path_;
};

class PosixDisk final : public Disk {
 public:
  PosixDisk(fs::path path, std::unique_ptr<File> folder)
      : path_(std::move(path)), folder_(std::move(folder)) {}

  std::string path_of(const std::string& name) const override { return path_ / name; }

  Attempt<std::vector<std::string>> list() override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator at(path_, error), end; !error && at != end; at.increment(error)) {
      names.push_back(at->path().filename());
    }
    if (error) return failure("list", path_, error.value());
    std::ranges::sort(names);
    return names;
  }

  Attempt<std::unique_ptr<File>> open(const std::string& name) override { return file(name, 0); }
  Attempt<std::unique_ptr<File>> create(const std::string& name) override {
    return file(name, O_CREAT | O_TRUNC);
  }

  Attempt<> rename(const std::string& from, const std::string& to) override {
    std::error_code error;
    fs::rename(path_ / from, path_ / to, error);
    if (error) return failure("rename", path_of(from), error.value());
    return done;
  }

  Attempt<> remove(const std::string& name) override {
    std::error_code error;
    fs::remove(path_ / name, error);
    if (error) return failure("remove", path_of(name), error.value());
    return done;
  }

  Attempt<> sync() override { return folder_->sync(); }

 private:
  Attempt<std::unique_ptr<File>> file(const std::string& name, int flags) const {
    auto opened = PosixFile::open(path_of(name), O_RDWR | flags);
    TEAMSKILL_TRY(opened);
    return std::unique_ptr<File>(std::move(*opened));
  }

  fs::path path_;
  std::unique_ptr<File> folder_;
};

// A new folder outlives a power cut only once its parent is synced.
Attempt<> make_folder(const fs::path& path) {
  std::error_code error;
  if (path.empty() || fs::is_directory(path, error)) return done;
  const fs::path parent = path.parent_path();
  TEAMSKILL_TRY(make_folder(parent));
  fs::create_directory(path, error);
  if (error) return failure("create the folder", path, error.value());
  auto above = PosixFile::open(parent.empty() ? "." : parent, O_RDONLY | O_DIRECTORY);
  TEAMSKILL_TRY(above);
  return (*above)->sync();
}

}  // namespace

Result<std::shared_ptr<Disk>> open_disk(const std::string& folder) {
  if (auto made = make_folder(folder); !made) return Error{made.error().message};
  auto opened = PosixFile::open(folder, O_RDONLY | O_DIRECTORY);
  if (!opened) return Error{opened.error().message};
  if (!(*opened)->lock()) {
    if (errno != EWOULDBLOCK) return Error{failure("lock", folder).message};
    return Error{fmt::format(
        "the state folder {} is in use by another process: stop it, or give another --state",
        folder)};
  }
  return std::shared_ptr<Disk>(std::make_shared<PosixDisk>(folder, std::move(*opened)));
}

}  // namespace teamskill
