// `Lanes` is a vector of doubles that reads like one double, so a formula is written once, as a
// template over `Real`. Every operation here is exactly rounded, and none mixes lanes: a value has
// the same bits in any lane of any target, and as a plain double.

// Highway includes this file once for each target.
#if defined(TEAMSKILL_MATH_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEAMSKILL_MATH_LANES_INL_H
#undef TEAMSKILL_MATH_LANES_INL_H
#else
#define TEAMSKILL_MATH_LANES_INL_H
#endif

#include "ratings/math/targets.h"

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Words = hn::ScalableTag<std::uint64_t>;

struct Lanes {
  Lanes() = default;
  HWY_INLINE Lanes(double value) : raw(hn::Set(Doubles(), value)) {}
  HWY_INLINE Lanes(hn::Vec<Doubles> vector) : raw(vector) {}

  hn::Vec<Doubles> raw;
};

struct LaneMask {
  hn::Mask<Doubles> raw;
};

template <typename Real>
inline constexpr std::size_t lane_count = 1;
template <>
inline constexpr std::size_t lane_count<Lanes> = hn::MaxLanes(Doubles());

// The length of an array that holds `count` values in whole vectors.
constexpr std::size_t padded(std::size_t count) {
  return (count + lane_count<Lanes> - 1) / lane_count<Lanes> * lane_count<Lanes>;
}

HWY_INLINE Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Lanes operator-(Lanes a) { return hn::Neg(a.raw); }
HWY_INLINE LaneMask operator<(Lanes a, Lanes b) { return {hn::Lt(a.raw, b.raw)}; }
HWY_INLINE LaneMask operator>(Lanes a, Lanes b) { return {hn::Gt(a.raw, b.raw)}; }
HWY_INLINE LaneMask operator==(Lanes a, Lanes b) { return {hn::Eq(a.raw, b.raw)}; }

template <typename Real>
HWY_INLINE Real load(const double* from) {
  return *from;
}
template <>
HWY_INLINE Lanes load<Lanes>(const double* from) {
  return hn::LoadU(Doubles(), from);
}

HWY_INLINE void store(double value, double* to) { *to = value; }
HWY_INLINE void store(Lanes value, double* to) { hn::StoreU(value.raw, Doubles(), to); }

HWY_INLINE bool any(bool mask) { return mask; }
HWY_INLINE bool any(LaneMask mask) { return !hn::AllFalse(Doubles(), mask.raw); }

HWY_INLINE bool both(bool a, bool b) { return a && b; }
HWY_INLINE LaneMask both(LaneMask a, LaneMask b) { return {hn::And(a.raw, b.raw)}; }

HWY_INLINE double select(bool mask, double yes, double no) { return mask ? yes : no; }
HWY_INLINE Lanes select(LaneMask mask, Lanes yes, Lanes no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}

HWY_INLINE double abs(double x) { return __builtin_fabs(x); }
HWY_INLINE Lanes abs(Lanes x) { return hn::Abs(x.raw); }

HWY_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
HWY_INLINE Lanes sqrt(Lanes x) { return hn::Sqrt(x.raw); }

// Comparisons, because the processors' own minimum and maximum differ on the sign of zero.
template <typename Real, typename Bound>
HWY_INLINE Real at_least(Real x, Bound low) {
  return select(x > low, x, low);
}
template <typename Real, typename Bound>
HWY_INLINE Real at_most(Real x, Bound high) {
  return select(x < high, x, high);
}

// The bits of `x` moved left (or right, if negative), masked with `keep` and joined with `set`.
template <int Shift>
HWY_INLINE double rearrange(double x, std::uint64_t keep, std::uint64_t set) {
  auto bits = std::bit_cast<std::uint64_t>(x);
  if constexpr (Shift > 0) bits <<= Shift;
  if constexpr (Shift < 0) bits >>= -Shift;
  return std::bit_cast<double>((bits & keep) | set);
}
template <int Shift>
HWY_INLINE Lanes rearrange(Lanes x, std::uint64_t keep, std::uint64_t set) {
  auto bits = hn::BitCast(Words(), x.raw);
  if constexpr (Shift > 0) bits = hn::ShiftLeft<Shift>(bits);
  if constexpr (Shift < 0) bits = hn::ShiftRight<-Shift>(bits);
  return hn::BitCast(Doubles(),
                     hn::Or(hn::And(bits, hn::Set(Words(), keep)), hn::Set(Words(), set)));
}

}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
