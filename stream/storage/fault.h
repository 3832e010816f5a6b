#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "ratings/result.h"

namespace teamskill {

// Trouble with a broker or a disk, and what can be done about it.
struct Fault {
  enum class Kind : std::uint8_t {
    passing,  // Worth another try: an absent broker, a full disk.
    fenced,   // Another process has taken the pool.
    lasting,  // Needs an operator: damage, unsafe settings, a gap in the input.
  };

  Kind kind = Kind::passing;
  std::string message;  // One line for the log and the API, so never a secret.
};

inline Fault passing_fault(std::string message) {
  return {Fault::Kind::passing, std::move(message)};
}
inline Fault lasting_fault(std::string message) {
  return {Fault::Kind::lasting, std::move(message)};
}

// An `Attempt<>` that succeeds returns `done`.
template <typename T = std::monostate>
using Attempt = Result<T, Fault>;
inline constexpr std::monostate done;

}  // namespace teamskill
