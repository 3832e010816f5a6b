#pragma once

namespace teamskill {

[[noreturn]] void invariant_broken(const char* condition, const char* file, int line) noexcept;

}  // namespace teamskill

// Stops the process, in release builds too: a wrong rating is worse than a restart.
#define TEAMSKILL_CHECK(condition)                   \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::teamskill::invariant_broken(#condition, __FILE__, __LINE__))
