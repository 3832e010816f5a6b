#pragma once

namespace teamskill {

// Asks the scheduler to run the calling thread as soon as it wakes, in shorter turns and with no
// greater share. Otherwise a request waits some milliseconds whenever every core is busy. It needs
// no privilege, and Linux before 6.12 ignores it.
void make_thread_prompt();

}  // namespace teamskill
