#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "ratings/match.h"

namespace teamskill {

using ReplayClock = std::chrono::steady_clock;

// One event on its way to a service.
struct ReplayParcel {
  std::string_view bytes;  // JSON, unless it is not `valid`.
  std::string_view id;     // Empty if it has none.
  bool valid = true;
  std::uint32_t content = 0;  // MatchKey::content, which tells a duplicate from a conflict.
  TimeMs time = no_time;
  ReplayClock::time_point due{};
  bool duplicate = false;  // Of an earlier parcel. Set by the ledger.
};

}  // namespace teamskill
