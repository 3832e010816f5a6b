#pragma once

#include <chrono>
#include <string>

namespace teamskill {

// A line on standard error that rewrites itself, and is wiped at the end. It shows only on a
// terminal, and only once the work has proved slow. One thread at a time may use it.
class ProgressLine {
 public:
  explicit ProgressLine(std::string activity);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // 0 if the share done is unknown.
  void update(double share);

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

}  // namespace teamskill
