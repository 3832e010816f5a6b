// Printing doubles is most of the cost of publishing a match. Ratings and probabilities lie in a
// range where the shortest digits follow from one exact multiplication, which is quicker than a
// general algorithm: see bench/encode_bench.cpp. Other values go to std::to_chars.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "stream/records/values.h"

namespace teamskill {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int mantissa_bits = 52;
// Ten units of 2^-60 still fit in 64 bits. That covers values from 2^-8 to 2^52.
constexpr int fraction_bits_max = 60;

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
// one is shorter. The result has 16 or 17 digits, counting the zeros at its end.
std::uint64_t shortest_digits(std::uint64_t mantissa, int bits, std::uint64_t power) {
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

// Eight decimal digits, one a byte with the first lowest, by halving all lanes at once.
[[gnu::always_inline]] inline std::uint64_t spread_digits(std::uint64_t value) {
  const std::uint64_t fours = value / 10'000 | (value % 10'000) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  return tens | (twos - 10 * tens) << 8;
}

void put_eight(char* at, std::uint64_t digits) {
  const std::uint64_t text = digits | 0x3030'3030'3030'3030;
  std::memcpy(at, &text, sizeof text);
}

char* put_fixed(char* at, std::uint64_t mantissa, int bits) {
  constexpr std::uint64_t e8 = 100'000'000;
  constexpr std::uint64_t e16 = e8 * e8;
  const auto [power, decimals] = scales[static_cast<std::size_t>(bits)];
  const std::uint64_t digits = shortest_digits(mantissa, bits, power);
  const std::uint64_t high = spread_digits(digits / e8 % e8);
  const std::uint64_t low = spread_digits(digits % e8);

  // All the digits go in first, placed by their end. Then the whole part overwrites their front.
  char* const point = at + std::max(1, (digits >= e16 ? 17 : 16) - decimals);
  char* const end = point + 1 + decimals;
  put_eight(at, 0);
  end[-17] = static_cast<char>('0' + digits / e16);
  put_eight(end - 16, high);
  put_eight(end - 8, low);
  std::to_chars(at, point, mantissa >> bits);
  *point = '.';

  const int zeros = low != 0 ? std::countl_zero(low) / 8 : 8 + std::countl_zero(high) / 8;
  return zeros >= decimals ? point : end - zeros;
}

char* put_any(char* at, auto value) {
  return std::isfinite(value) ? std::to_chars(at, at + value_room_bytes, value).ptr
                              : put(at, "null");
}

}  // namespace

char* put_integer(char* at, std::uint64_t value) {
  return std::to_chars(at, at + value_room_bytes, value).ptr;
}

char* put_number(char* at, double value) {
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << mantissa_bits;
  constexpr int exponent_of_units = 1075;
  const auto raw = std::bit_cast<std::uint64_t>(value);
  const int bits = exponent_of_units - static_cast<int>((raw >> mantissa_bits) & 0x7FF);
  if (bits < 1 || bits > fraction_bits_max) return raw == 0 ? put(at, "0") : put_any(at, value);
  *at = '-';
  return put_fixed(at + (raw >> 63), (raw & (hidden_bit - 1)) | hidden_bit, bits);
}

char* put_number(char* at, float value) { return put_any(at, value); }

}  // namespace teamskill
