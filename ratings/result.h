#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "ratings/check.h"

namespace teamskill {

// One line for a person: the place, the cause and, where there is one, what to do.
struct Error {
  std::string message;
};

// A value, or the error that stood in its way. Reading the side that is absent stops the process.
template <typename T, typename E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return *present(std::get_if<0>(&state_)); }
  const T& operator*() const { return *present(std::get_if<0>(&state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const E& error() const { return *present(std::get_if<1>(&state_)); }

 private:
  template <typename Side>
  static Side* present(Side* side) {
    TEAMSKILL_CHECK(side != nullptr);
    return side;
  }

  std::variant<T, E> state_;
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
