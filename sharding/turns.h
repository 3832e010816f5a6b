// How a live service's threads share the cores, so that a request does not queue behind bulk work.
// Linux leaves a busy thread on its core until the next tick, which may be 4 ms away. Nothing here
// needs privilege or changes a thread's share. Linux before 6.12 ignores the length of a turn.
#pragma once

namespace teamskill {

// The calling thread is to run as soon as it wakes, in short turns.
void make_thread_prompt();

// The calling thread does bulk work, and from now on heeds `give_way`.
void make_thread_courteous();

// Whether the calling thread is courteous and has had its turn.
[[nodiscard]] bool turn_is_over();

// Lets waiting threads run, if the turn is over. Call it often, with no lock held.
void give_way();

}  // namespace teamskill
