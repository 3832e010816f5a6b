#include "app/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace teamskill {
namespace {

namespace fs = std::filesystem;

Error file_error(std::string_view verb, std::string_view path, int error) {
  return {fmt::format("cannot {} {}: {}", verb, path == "-" ? "standard output" : path,
                      std::generic_category().message(error))};
}

}  // namespace

Status check_not_an_input(const std::string& output, std::span<const std::string> inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code absent;
        fs::is_regular_file(output, absent) &&
        fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
      return Error{fmt::format("{} is an input too; write to another file", output)};
    }
  }
  return {};
}

Result<OutputFile> OutputFile::create(const std::string& path) {
  OutputFile output;
  output.path_ = path;
  std::error_code ignored;
  // A link is written through, since /dev/stdout is one.
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (path == "-") {
    output.file_ = stdout;
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    output.file_ = std::fopen(path.c_str(), "wb");
  } else {
    const std::string draft = fmt::format("{}.{}.part", path, getpid());
    output.file_ = std::fopen(draft.c_str(), "wbx");
    if (output.file_ != nullptr) output.draft_path_ = draft;
  }
  if (output.file_ == nullptr) return file_error("write", path, errno);
  if (fs::is_regular_file(status))
    fs::permissions(output.draft_path_, status.permissions(), ignored);
  return output;
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      draft_path_(std::exchange(other.draft_path_, {})),
      file_(std::exchange(other.file_, nullptr)),
      error_(other.error_) {}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!draft_path_.empty()) std::remove(draft_path_.c_str());
}

bool OutputFile::check(bool succeeded) {
  if (!succeeded && error_ == 0) error_ = errno;
  return error_ == 0;
}

bool OutputFile::write(std::string_view bytes) {
  return check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
}

void OutputFile::restart() {
  if (can_restart()) check(std::fseek(file_, 0, SEEK_SET) == 0 && ftruncate(fileno(file_), 0) == 0);
}

Status OutputFile::finish() {
  std::FILE* file = std::exchange(file_, nullptr);
  if (check((file == stdout ? std::fflush(file) : std::fclose(file)) == 0) && can_restart() &&
      check(std::rename(draft_path_.c_str(), path_.c_str()) == 0)) {
    draft_path_.clear();
  }
  if (error_ != 0) return file_error("write", path_, error_);
  return {};
}

}  // namespace teamskill
