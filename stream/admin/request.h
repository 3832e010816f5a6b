// An operator's call, as it comes over HTTP. docs/admin.md lists each action's arguments.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ratings/result.h"

namespace teamskill {

inline constexpr std::array<std::string_view, 8> admin_actions{
    "void", "correct", "rebuild", "import", "export", "season", "erase", "explain"};

struct AdminRequest {
  std::string action;
  // One JSON object of arguments, or nothing. For `correct` and `import`, JSON Lines follow it.
  std::string body;
};

// Why a live pool did not do as it was asked.
struct Refusal {
  enum class Kind : std::uint8_t {
    invalid,      // The request is wrong.
    not_found,    // It names a player, match or season that the pool does not have.
    not_here,     // This process does not own the pool, or does not take its events over HTTP.
    unavailable,  // Loading, stalled, draining or overloaded: safe to repeat later.
  };

  Kind kind = Kind::invalid;
  std::string message;
};

// Writes an answer piece by piece, so that an export of any size takes flat memory. `write`
// returns false when the reader has gone, and the answer then returns false too.
struct AdminAnswer {
  bool json_lines = false;  // Otherwise one JSON object.
  std::function<bool(const std::function<bool(std::string_view)>& write)> stream;
};

}  // namespace teamskill
