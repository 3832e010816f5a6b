#include "tests/ratings/simd_targets.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "stream/load/dice.h"
#include "stream/records/number_column.h"

namespace teamskill {
namespace {

template <typename Real>
void expect_as_put_number(const std::vector<Real>& values) {
  for_each_simd_target([&] {
    NumberColumn<Real> column;
    std::ranges::copy(values, column.values(values.size()).begin());
    column.print();
    std::array<char, value_room_bytes> alone{};
    std::array<char, value_room_bytes> together{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(std::string(together.data(), column.put(together.data(), i)),
                std::string(alone.data(), put_number(alone.data(), values[i])));
    }
  });
}

template <typename Real>
std::vector<Real> awkward_values() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{0, -Real{0}, Limits::quiet_NaN(), Limits::infinity(), Limits::max()};
  const auto add_with_neighbours = [&](Real value) {
    values.insert(values.end(), {value, -value, std::nextafter(value, Real{0}),
                                 std::nextafter(value, Limits::max())});
  };
  Dice dice(1);
  for (int exponent = -3; exponent < 15; ++exponent) {
    add_with_neighbours(std::ldexp(Real{1}, exponent));
    for (int trial = 0; trial < 500; ++trial) {
      // Few mantissa bits make exact ties between two last digits likely.
      const int bits = 1 + static_cast<int>(dice.below(Limits::digits - 1));
      const Real fraction = std::ldexp(static_cast<Real>(dice.bits() >> (64 - bits)), -bits);
      add_with_neighbours(std::ldexp(1 + fraction, exponent));
    }
  }
  // Short decimals round up through every digit that follows them.
  for (const double unit : {1.0, 1e1, 1e3, 1e7, 1e8, 1e9, 1e12}) {
    for (const double largest : {10, 10'000}) {
      for (int trial = 0; trial < 500; ++trial) {
        add_with_neighbours(static_cast<Real>(std::round(dice.uniform() * largest * unit) / unit));
      }
    }
  }
  for (const Real power : {10, 100, 1000}) add_with_neighbours(power);
  return values;
}

TEST(NumberColumn, PrintsDoublesAsPutNumberDoes) { expect_as_put_number(awkward_values<double>()); }

TEST(NumberColumn, PrintsFloatsAsPutNumberDoes) { expect_as_put_number(awkward_values<float>()); }

}  // namespace
}  // namespace teamskill
