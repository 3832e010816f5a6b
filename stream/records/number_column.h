#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "stream/records/values.h"

namespace teamskill {

// Prints many numbers at once with SIMD, to the very text that `put_number` gives each.
// `Real` is double or float. It allocates only while it grows.
template <typename Real>
class NumberColumn {
 public:
  // For the caller to fill before `print`.
  std::span<double> values(std::size_t count);
  void print();

  // Needs `value_room_bytes`.
  char* put(char* at, std::size_t index) const {
    const std::uint64_t head = heads_[index];
    if (head == 0) [[unlikely]]
      return put_number(at, static_cast<Real>(values_[index]));
    const std::uint64_t first = first_decimals_[index];
    const std::uint64_t last = last_decimals_[index];
    char* const decimals = at + static_cast<std::uint8_t>(head >> 48);
    std::memcpy(at, &head, sizeof head);
    std::memcpy(decimals, &first, sizeof first);
    std::memcpy(decimals + sizeof first, &last, sizeof last);
    return at + (head >> 56);
  }

 private:
  std::vector<double> values_;
  // Up to six characters as far as the point, their count, and the length of the whole text.
  // 0 for a number that is left to `put_number`.
  std::vector<std::uint64_t> heads_;
  std::vector<std::uint64_t> first_decimals_;  // Eight characters each.
  std::vector<std::uint64_t> last_decimals_;
};

}  // namespace teamskill
