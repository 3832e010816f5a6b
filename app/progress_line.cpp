#include "app/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace teamskill {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds refresh_interval{250};
constexpr const char* wipe = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine(std::string activity)
    : activity_(std::move(activity)),
      start_(Clock::now()),
      next_(isatty(STDERR_FILENO) != 0 ? start_ + refresh_interval : Clock::time_point::max()) {}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs(wipe, stderr);
}

void ProgressLine::update(double share) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + refresh_interval;
  shown_ = true;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  if (share > 0) {
    fmt::print(stderr, "{}{}: {:.0f}%, about {:.0f} s left", wipe, activity_, 100 * share,
               seconds * (1 - share) / share);
  } else {
    fmt::print(stderr, "{}{}: {:.0f} s", wipe, activity_, seconds);
  }
}

}  // namespace teamskill
