#include "sharding/turns.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <thread>

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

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

// A thread that wakes displaces one with longer turns. Giving way forfeits the rest of a turn, so
// a courteous thread's is short too.
constexpr auto prompt_turn = 100us;
constexpr auto courteous_turn = 200us;

thread_local std::optional<Clock::time_point> turn_began;  // Only a courteous thread has one.

void ask_for_turns_of(std::chrono::nanoseconds length) {
  Scheduling scheduling;
  if (::syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0) return;
  scheduling.runtime_ns = length.count();
  ::syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace

void make_thread_prompt() { ask_for_turns_of(prompt_turn); }

void make_thread_courteous() {
  ask_for_turns_of(courteous_turn);
  turn_began = Clock::now();
}

bool turn_is_over() { return turn_began && Clock::now() - *turn_began >= courteous_turn; }

void give_way() {
  if (!turn_is_over()) return;
  std::this_thread::yield();
  turn_began = Clock::now();
}

}  // namespace teamskill
