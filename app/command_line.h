#pragma once

namespace teamskill {

// Runs the command that the arguments name. Returns 0 if it is done, 1 if it failed or refused its
// input, and 2 for wrong usage.
int run_command_line(int argc, const char* const* argv);

}  // namespace teamskill
