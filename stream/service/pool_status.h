#pragma once

#include <string>

#include "metrics/probe.h"

namespace teamskill {

struct PoolStatus {
  PoolState state = PoolState::loading;
  std::string trouble;  // Why it is stalled or stopped, or still loading.
  std::string holder;   // Where the owner is, if that is another process and it is known.
};

}  // namespace teamskill
