// The rule for the shortest digits is that of numbers.cpp. Here the fraction is held in fixed point
// and multiplied up, eight digits at a time, since no instruction set divides integers in lanes.
// It takes magnitudes from 0.5 to 8192, as nearly every rating is.
#include "stream/records/number_column.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stream/records/number_column.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teamskill::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

// Emulated lanes would be slower than `put_number`.
template <typename Real>
void print_all(std::span<const double> values, std::uint64_t* heads, std::uint64_t* /*first*/,
               std::uint64_t* /*last*/) {
  std::fill_n(heads, values.size(), 0);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::uint64_t> words;
constexpr hn::ScalableTag<std::uint32_t> ints;
constexpr hn::ScalableTag<std::uint16_t> shorts;
constexpr hn::ScalableTag<std::uint8_t> bytes;
using Words = hn::Vec<decltype(words)>;

constexpr std::uint64_t e8 = 100'000'000;
constexpr std::uint64_t zero_characters = 0x3030'3030'3030'3030;
constexpr std::uint64_t exponent_of_half = 1022;
constexpr std::size_t exponent_count = 14;
constexpr int point = 56;  // Of a fraction, which leaves room to multiply it by ten.
constexpr std::uint64_t one = std::uint64_t{1} << point;

// A double's first eight decimals never decide its length. A float has no more than eight.
template <typename Real>
constexpr std::uint64_t lead_power = std::is_same_v<Real, double> ? e8 : 1;

// By exponent: the power of ten that brings up all further decimals but the last, and above it the
// power that then pads them to eight.
template <typename Real>
constexpr auto powers = [] {
  std::array<std::uint64_t, exponent_count> table{};
  for (std::size_t exponent = 0; exponent < table.size(); ++exponent) {
    const std::uint64_t steps = std::uint64_t{1} << (std::numeric_limits<Real>::digits - exponent);
    std::uint64_t power = 1;
    while (10 * power * lead_power<Real> < steps) power *= 10;
    table[exponent] = power | e8 / (10 * power) << 32;
  }
  return table;
}();

HWY_INLINE Words all(std::uint64_t value) { return hn::Set(words, value); }

// Of the low halves.
HWY_INLINE Words product(Words a, Words b) {
  return hn::MulEven(hn::BitCast(ints, a), hn::BitCast(ints, b));
}

// Multiplies the fraction by the power, and takes off the whole part.
HWY_INLINE Words take_digits(Words& fraction, Words power) {
  const Words low = product(fraction, power);
  const Words high = product(hn::ShiftRight<32>(fraction), power) + hn::ShiftRight<32>(low);
  fraction = (hn::ShiftLeft<32>(high) | (low & all(0xFFFF'FFFF))) & all(one - 1);
  return hn::ShiftRight<point - 32>(high);
}

// Eight digits, one a byte and the first lowest. Each product stands for a division.
HWY_INLINE Words spread(Words value) {
  const Words upper = hn::ShiftRight<40>(product(value, all(109'951'163)));
  const auto fours =
      hn::BitCast(shorts, upper | hn::ShiftLeft<32>(value - product(upper, all(10'000))));
  const auto hundreds = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(shorts, 5243)));
  const auto rest = hn::BitCast(ints, fours - hundreds * hn::Set(shorts, 100));
  const auto twos = hundreds | hn::BitCast(shorts, hn::ShiftLeft<16>(rest));
  const auto tens = hn::MulHigh(twos, hn::Set(shorts, 6554));
  return hn::BitCast(words, tens | hn::ShiftLeft<8>(twos - tens * hn::Set(shorts, 10)));
}

HWY_INLINE Words count_nonzero(Words digits) {
  return hn::SumsOf8(hn::Min(hn::BitCast(bytes, digits), hn::Set(bytes, 1)));
}

HWY_INLINE Words count_without_trailing_zeros(Words digits) {
  digits = digits | hn::ShiftRight<8>(digits);
  digits = digits | hn::ShiftRight<16>(digits);
  return count_nonzero(digits | hn::ShiftRight<32>(digits));
}

// Of a number below 10,000, which has at least its last digit.
HWY_INLINE Words count_without_leading_zeros(Words digits) {
  digits = digits | hn::ShiftLeft<8>(digits) | all(one);
  return count_nonzero(digits | hn::ShiftLeft<16>(digits));
}

// The tenths of a unit to add to the digits so far. `reach` is half the gap between two numbers.
HWY_INLINE Words last_digit(Words fraction, Words reach) {
  const Words tenths = hn::ShiftLeft<3>(fraction) + hn::ShiftLeft<1>(fraction);
  const Words odd = hn::ShiftRight<point>(tenths) & all(1);
  const Words nearest = hn::ShiftRight<point>(tenths + odd + all(one / 2 - 1));
  return hn::IfThenElse(all(one) - fraction < reach, all(10),
                        hn::IfThenZeroElse(fraction < reach, nearest));
}

HWY_INLINE Words head_of(Words whole, Words negative, Words decimals) {
  const Words digits = spread(whole);
  const Words count = count_without_leading_zeros(digits);
  const Words width = hn::ShiftLeft<3>(count);
  Words text = ((digits | all(zero_characters)) >> (all(64) - width)) | (all('.') << width);
  text = hn::IfThenElse(negative == all(1), hn::ShiftLeft<8>(text) | all('-'), text);
  const Words to_point = negative + count;
  const Words length = to_point + hn::IfThenZeroElse(decimals == all(0), decimals + all(1));
  return text | hn::ShiftLeft<48>(to_point + all(1)) | hn::ShiftLeft<56>(length);
}

template <typename Real>
void print_all(std::span<const double> values, std::uint64_t* heads, std::uint64_t* first,
               std::uint64_t* last) {
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  for (std::size_t at = 0; at < values.size(); at += hn::Lanes(words)) {
    const Words raw = hn::BitCast(words, hn::LoadU(hn::ScalableTag<double>(), &values[at]));
    const Words any_exponent = (hn::ShiftRight<52>(raw) & all(0x7FF)) - all(exponent_of_half);
    const auto in_range = any_exponent < all(exponent_count);
    const Words exponent = hn::IfThenElseZero(in_range, any_exponent);
    const Words mantissa = (raw & all(hidden_bit - 1)) | all(hidden_bit);
    const Words power = hn::GatherIndex(words, powers<Real>.data(),
                                        hn::BitCast(hn::ScalableTag<std::int64_t>(), exponent));
    const Words reach = product(power, all(lead_power<Real>))
                        << (exponent + all(point - 1 - std::numeric_limits<Real>::digits));

    Words fraction = (mantissa << (exponent + all(point - 53))) & all(one - 1);
    const Words lead = spread(take_digits(fraction, all(lead_power<Real>)));
    Words tail = product(take_digits(fraction, power), all(10));
    tail = product(tail + last_digit(fraction, reach), hn::ShiftRight<32>(power));
    const auto has_no_carry = tail < all(e8);
    tail = spread(tail);

    Words decimals = count_without_trailing_zeros(tail);
    if constexpr (lead_power<Real> == 1) {
      hn::StoreU(tail | all(zero_characters), words, first + at);
    } else {
      decimals =
          hn::IfThenElse(tail == all(0), count_without_trailing_zeros(lead), decimals + all(8));
      hn::StoreU(lead | all(zero_characters), words, first + at);
      hn::StoreU(tail | all(zero_characters), words, last + at);
    }
    const Words head = head_of(mantissa >> (all(53) - exponent), hn::ShiftRight<63>(raw), decimals);
    hn::StoreU(hn::IfThenElseZero(hn::And(in_range, has_no_carry), head), words, heads + at);
  }
}

#endif

void print_column(bool as_floats, std::span<const double> values, std::uint64_t* heads,
                  std::uint64_t* first, std::uint64_t* last) {
  as_floats ? print_all<float>(values, heads, first, last)
            : print_all<double>(values, heads, first, last);
}

}  // namespace
}  // namespace teamskill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill {

HWY_EXPORT(print_column);

template <typename Real>
std::span<double> NumberColumn<Real>::values(std::size_t count) {
  constexpr std::size_t lanes_max = 8;
  values_.resize((count + lanes_max - 1) / lanes_max * lanes_max);
  for (auto* texts : {&heads_, &first_decimals_, &last_decimals_}) texts->resize(values_.size());
  return std::span(values_).first(count);
}

template <typename Real>
void NumberColumn<Real>::print() {
  const auto print_best = HWY_DYNAMIC_DISPATCH(print_column);
  print_best(std::is_same_v<Real, float>, values_, heads_.data(), first_decimals_.data(),
             last_decimals_.data());
}

template class NumberColumn<double>;
template class NumberColumn<float>;

}  // namespace teamskill
#endif
