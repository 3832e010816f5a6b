#pragma once

#include <expected>
#include <optional>
#include <string>
#include <utility>

#include "ratings/check.h"

namespace teamskill {

// One line for a person: the place, the cause and, where there is one, what to do.
struct Error {
  std::string message;
};

// A value, or the error that stood in its way. Unlike a bare std::expected it is made from an error
// as it is, may not be ignored, and stops the process if the side that is absent is read.
template <typename T, typename E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place, std::move(value)) {}
  Result(E error) : state_(std::unexpect, std::move(error)) {}

  explicit operator bool() const { return state_.has_value(); }
  auto& operator*(this auto&& self) {
    TEAMSKILL_CHECK(self.state_.has_value());
    return *self.state_;
  }
  auto* operator->(this auto&& self) { return &*self; }
  const E& error() const {
    TEAMSKILL_CHECK(!state_.has_value());
    return state_.error();
  }

 private:
  std::expected<T, E> state_;
};

// Success (`return {};`) or an error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_.has_value(); }
  const Error& error() const {
    TEAMSKILL_CHECK(error_.has_value());
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

}  // namespace teamskill

// Returns the error of a failed Result or Status to the caller.
#define TEAMSKILL_TRY(expression)                   \
  do {                                              \
    if (const auto& tried = (expression); !tried) { \
      return tried.error();                         \
    }                                               \
  } while (false)
