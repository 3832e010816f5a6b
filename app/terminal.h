#pragma once

#include <string>
#include <string_view>

namespace teamskill {

// Users' text with its control characters spelt out, so that it can neither start a new line nor
// command the terminal.
std::string printable(std::string_view text);

}  // namespace teamskill
