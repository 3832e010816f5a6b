#include "ratings/check.h"

#include <cstdio>
#include <cstdlib>

namespace teamskill {

void invariant_broken(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "teamskill: internal check failed at %s:%d: %s\n", file, line, condition);
  std::abort();
}

}  // namespace teamskill
