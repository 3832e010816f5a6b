#include "stream/records/seat_numbers.h"

#include <algorithm>
#include <cmath>

namespace teamskill {
namespace {

constexpr std::size_t stretch_seats = 80;  // Whole matches of 2, 4, 8 or 10.

}  // namespace

void SeatNumbers::print_from(std::size_t first, std::size_t count) {
  first_ = first;
  end_ = std::min(first + std::max(count, stretch_seats), rated_->before.size());
  double* value = doubles_.values((end_ - first_) * doubles_per_seat).data();
  double* points = points_.values(end_ - first_).data();
  for (std::size_t seat = first_; seat < end_; ++seat) {
    const Belief before = rated_->before[seat];
    const Belief after = rated_->after[seat].belief;
    *points++ = rated_->after[seat].points;
    *value++ = before.mean;
    *value++ = std::sqrt(before.variance);
    *value++ = after.mean;
    *value++ = std::sqrt(after.variance);
    *value++ = conservative_rating(after);
  }
  doubles_.print();
  points_.print();
}

}  // namespace teamskill
