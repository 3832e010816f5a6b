#pragma once

#include "ratings/math/targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>

namespace teamskill {

// Calls `run` once for each compiled target that this processor has, with dispatch held to it.
template <typename Run>
void for_each_simd_target(Run run) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    run();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace teamskill
