#pragma once

#include <cstddef>
#include <cstdint>

#include "ratings/rated.h"
#include "stream/records/number_column.h"

namespace teamskill {

enum class SeatNumber : std::uint8_t { mu_before, sigma_before, mu, sigma, rating, points };

// The numbers that records show of a batch's seats, printed a stretch at a time so that they stay
// in the nearest cache. It is quickest to go through the seats in order.
class SeatNumbers {
 public:
  // Borrows it until the next call. It was rated with Detail::full.
  void begin(const Rated& rated) {
    rated_ = &rated;
    first_ = end_ = 0;
  }

  // Makes these seats the ones that `put` may be asked for.
  void cover(std::size_t first, std::size_t count) {
    if (first < first_ || first + count > end_) print_from(first, count);
  }

  char* put(char* at, std::size_t seat, SeatNumber number) const {
    const std::size_t row = seat - first_;
    return number == SeatNumber::points
               ? points_.put(at, row)
               : doubles_.put(at, row * doubles_per_seat + static_cast<std::size_t>(number));
  }

 private:
  static constexpr auto doubles_per_seat = static_cast<std::size_t>(SeatNumber::points);

  void print_from(std::size_t first, std::size_t count);

  const Rated* rated_ = nullptr;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  NumberColumn<double> doubles_;
  NumberColumn<float> points_;
};

}  // namespace teamskill
