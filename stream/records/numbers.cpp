// Printing doubles is most of the cost of publishing a match. Ratings and probabilities lie in a
// range where the shortest digits follow from one exact multiplication, which is quicker than a
// general algorithm: see bench/encode_bench.cpp. Other values go to std::to_chars.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <type_traits>

#include "stream/records/values.h"

namespace teamskill {
namespace {

static_assert(std::endian::native == std::endian::little);

// From here up, ten units of a double's last place still fit in 64 bits.
constexpr int exponent_min = -8;
constexpr int fraction_bits_max = 52 - exponent_min;

constexpr std::uint64_t e4 = 10'000;
constexpr std::uint64_t e8 = e4 * e4;

// The least power of ten that exceeds a power of two.
struct Scale {
  std::uint64_t power = 1;
  int decimals = 0;
};

constexpr auto scales = [] {
  std::array<Scale, fraction_bits_max + 1> table{};
  Scale scale;
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    if (scale.power < std::uint64_t{1} << bits) scale = {scale.power * 10, scale.decimals + 1};
    table[bits] = scale;
  }
  return table;
}();

// The value is mantissa / 2^bits. Times `power`, neighbouring doubles lie between 1 and 10 apart,
// so the nearest integer always reads back right, and at most one multiple of ten does too. That
// one is shorter. With the zeros at its end, a double's has 16 or 17 digits, and a float's 7 to 9.
[[gnu::always_inline]] inline std::uint64_t shortest_digits(std::uint64_t mantissa, int bits,
                                                            std::uint64_t power) {
  const __uint128_t scaled = static_cast<__uint128_t>(mantissa) * power;
  const auto whole = static_cast<std::uint64_t>(scaled >> (bits & 63));
  const std::uint64_t one = std::uint64_t{1} << bits;
  const std::uint64_t fraction = static_cast<std::uint64_t>(scaled) & (one - 1);

  const std::uint64_t last_digit = whole % 10;
  const std::uint64_t above_ten = last_digit * one + fraction;
  const std::uint64_t reach = power / 2;
  const std::uint64_t down = above_ten < reach ? 1 : 0;
  const std::uint64_t up = 10 * one - above_ten < reach ? 1 : 0;
  const std::uint64_t nearest = whole + (fraction + (whole & 1) > one / 2 ? 1 : 0);
  // A mask, because a branch here cannot be predicted.
  const std::uint64_t shorter = -(down | up);
  return ((whole - last_digit + 10 * up) & shorter) | (nearest & ~shorter);
}

using Bytes = std::uint8_t __attribute__((vector_size(16)));
using Shorts = std::uint16_t __attribute__((vector_size(16)));
using Ints = std::uint32_t __attribute__((vector_size(16)));
using Words = std::uint64_t __attribute__((vector_size(16)));

// The last sixteen decimal digits, one a byte, by halving all lanes at once. The divisions do not
// wait for each other, since the length of the chain is what printing costs.
[[gnu::always_inline]] inline Bytes spread_digits(std::uint64_t value) {
  const auto four = [value](std::uint64_t unit) { return value / unit - value / (unit * e4) * e4; };
  const auto fours =
      std::bit_cast<Shorts>(Words{four(e8 * e4) | four(e8) << 32, four(e4) | four(1) << 32});
  const Shorts hundreds = fours / 100;
  const Shorts twos =
      hundreds | std::bit_cast<Shorts>(std::bit_cast<Ints>(fours - hundreds * 100) << 16);
  const Shorts tens = twos / 10;
  return std::bit_cast<Bytes>(tens | (twos - tens * 10) << 8);
}

// `digits` are 16 or 17, of which `decimals` follow the point.
[[gnu::always_inline]] inline char* put_fixed(char* at, std::uint64_t digits, int decimals,
                                              std::uint64_t whole) {
  constexpr std::uint64_t e16 = e8 * e8;
  const Bytes spread = spread_digits(digits);
  const Bytes text = spread + '0';

  // All the digits go in first, placed by their end. Then the whole part overwrites their front.
  char* const point = at + std::max(1, (digits >= e16 ? 17 : 16) - decimals);
  char* const end = point + 1 + decimals;
  put(at, "00000000");
  end[-17] = static_cast<char>('0' + digits / e16);
  std::memcpy(end - sizeof text, &text, sizeof text);
  if (whole < 100) [[likely]] {
    at[0] = static_cast<char>('0' + whole / 10);
    point[-1] = static_cast<char>('0' + whole % 10);
  } else {
    std::to_chars(at, point, whole);
  }
  *point = '.';

  const auto [high, low] = std::bit_cast<std::array<std::uint64_t, 2>>(spread);
  const int zeros = low != 0 ? std::countl_zero(low) / 8 : 8 + std::countl_zero(high) / 8;
  return zeros >= decimals ? point : end - zeros;
}

char* put_any(char* at, auto value) {
  return std::isfinite(value) ? std::to_chars(at, at + value_room_bytes, value).ptr
                              : put(at, "null");
}

template <typename Word, typename Real>
[[gnu::always_inline]] inline char* put_shortest(char* at, Real value) {
  using Limits = std::numeric_limits<Real>;
  constexpr int mantissa_bits = Limits::digits - 1;
  constexpr int exponent_of_units = Limits::max_exponent - 1 + mantissa_bits;
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << mantissa_bits;
  const auto raw = std::bit_cast<Word>(value);
  const int bits = exponent_of_units - static_cast<int>(Word{raw << 1} >> (mantissa_bits + 1));
  if (bits < 1 || bits > mantissa_bits - exponent_min) {
    return raw == 0 ? put(at, "0") : put_any(at, value);
  }
  const std::uint64_t mantissa = (raw & (hidden_bit - 1)) | hidden_bit;
  auto [power, decimals] = scales[static_cast<std::size_t>(bits)];
  std::uint64_t digits = shortest_digits(mantissa, bits, power);
  if constexpr (std::is_same_v<Real, float>) {
    decimals += digits < e8 / 10 ? 9 : 8;
    digits *= digits < e8 / 10 ? 10 * e8 : e8;
  }
  *at = '-';
  return put_fixed(at + std::signbit(value), digits, decimals, mantissa >> bits);
}

}  // namespace

char* put_integer(char* at, std::uint64_t value) {
  return std::to_chars(at, at + value_room_bytes, value).ptr;
}

char* put_number(char* at, double value) { return put_shortest<std::uint64_t>(at, value); }
char* put_number(char* at, float value) { return put_shortest<std::uint32_t>(at, value); }

}  // namespace teamskill
