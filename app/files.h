// The results that commands write.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "ratings/result.h"

namespace teamskill {

// Refuses an output that would replace one of the inputs.
Status check_not_an_input(const std::string& output, std::span<const std::string> inputs);

// A result that replaces the file at its path only once it is finished, so that a failed run loses
// nothing. "-" is standard output, which like a pipe or a device is written as it comes.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& path);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  // False once anything has failed; `finish` says why.
  bool write(std::string_view bytes);
  bool can_restart() const { return !draft_path_.empty(); }
  // Discards what was written, if it `can_restart`.
  void restart();
  Status finish();

 private:
  OutputFile() = default;
  bool check(bool succeeded);

  std::string path_;
  std::string draft_path_;
  std::FILE* file_ = nullptr;
  int error_ = 0;
};

}  // namespace teamskill
