// Whatever a broker refuses may be allowed later, once it is back or an operator has acted.
#pragma once

#include <utility>

#include "stream/storage/fault.h"

namespace teamskill {

template <typename T>
Attempt<T> as_attempt(Result<T> result) {
  if (!result) {
    return passing_fault(result.error().message);
  }
  return std::move(*result);
}

inline Attempt<> as_attempt(const Status& status) {
  if (!status) {
    return passing_fault(status.error().message);
  }
  return done;
}

}  // namespace teamskill
