#include "app/http/prompt_thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace teamskill {
namespace {

// The kernel's sched_attr, which glibc declares only from 2.41 on.
struct Scheduling {
  std::uint32_t size = sizeof(Scheduling);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t runtime_ns = 0;
  std::uint64_t deadline_ns = 0;
  std::uint64_t period_ns = 0;
};

constexpr std::uint64_t turn_ns = 200'000;

}  // namespace

void make_thread_prompt() {
  Scheduling scheduling;
  if (::syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0) return;
  scheduling.runtime_ns = turn_ns;
  ::syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace teamskill
