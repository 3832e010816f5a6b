// The functions of functions.h for vector code. `Real` is `double` or `Lanes`.

// Highway includes this file once for each target.
#if defined(TEAMSKILL_MATH_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEAMSKILL_MATH_FUNCTIONS_INL_H
#undef TEAMSKILL_MATH_FUNCTIONS_INL_H
#else
#define TEAMSKILL_MATH_FUNCTIONS_INL_H
#endif

#include <array>
#include <limits>
#include <numbers>

#include "ratings/math/contest.h"
#include "ratings/math/functions.h"
#include "ratings/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {

inline constexpr std::uint64_t all_bits = ~std::uint64_t{0};

// ln 2 in two parts, the first short enough that its product with any exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

// Estrin's scheme over `Count` terms from `First`; `powers` are x, x^2, x^4 and x^8.
template <std::size_t First, std::size_t Count, typename Real, std::size_t Size>
HWY_INLINE Real polynomial_part(const std::array<double, Size>& terms,
                                const std::array<Real, 4>& powers) {
  if constexpr (Count == 1) {
    return terms[First];
  } else {
    constexpr std::size_t half = std::bit_floor(Count - 1);
    return polynomial_part<First, half>(terms, powers) +
           powers[std::countr_zero(half)] *
               polynomial_part<First + half, Count - half>(terms, powers);
  }
}

// A tree rather than Horner's chain, because these kernels wait on latency.
template <typename Real, std::size_t Size>
HWY_INLINE Real polynomial(const std::array<double, Size>& terms, Real x) {
  static_assert(Size <= 16);
  const Real square = x * x;
  const Real fourth = square * square;
  return polynomial_part<0, Size>(terms, std::array<Real, 4>{x, square, fourth, fourth * fourth});
}

template <typename Real>
HWY_INLINE Real exp(Real x) {
  static constexpr std::array taylor = {
      1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
      1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
  // Adding this rounds to an integer, and leaves it in the low bits with the exponent's bias.
  constexpr double rounder = 0x1.8p52 + 1023;
  const Real bounded = at_most(at_least(x, -708.0), 709.0);
  const Real biased = bounded * std::numbers::log2e + rounder;
  const Real twos = biased - rounder;
  const Real rest = (bounded - twos * ln2_high) - twos * ln2_low;
  const Real fraction = 1.0 + (rest + rest * rest * polynomial(taylor, rest));
  return select(x < -708.0, 0.0, fraction * rearrange<52>(biased, all_bits, 0));
}

template <typename Real>
HWY_INLINE Real log(Real x) {
  static constexpr std::array series = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                        2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  constexpr std::uint64_t fraction_bits = (std::uint64_t{1} << 52) - 1;
  const Real normal = at_least(x, std::numeric_limits<double>::min());
  const Real exponent =
      rearrange<-52>(normal, all_bits, std::bit_cast<std::uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const Real fraction = rearrange<0>(normal, fraction_bits, std::bit_cast<std::uint64_t>(1.0));
  const auto halve = fraction > std::numbers::sqrt2;
  const Real twos = select(halve, exponent + 1.0, exponent);
  const Real rest = select(halve, fraction * 0.5, fraction) - 1.0;
  // log(1 + rest) = 2 atanh(ratio), arranged so that the leading term is exact.
  const Real ratio = rest / (rest + 2.0);
  const Real square = ratio * ratio;
  const Real tail = ratio * (rest - square * polynomial(series, square));
  return twos * ln2_high + (rest - (tail - twos * ln2_low));
}

template <typename Real>
HWY_INLINE Real logistic(Real x) {
  return 1.0 / (1.0 + exp(-x));
}

template <typename Real>
HWY_INLINE Real normal_pdf(Real z) {
  return exp(z * z * -0.5) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

// phi(x) / (1 - Phi(x)) - x, for x >= 0. Every tail quantity follows from it without cancellation
// or underflow. scripts/fit_normal_tail.py made the coefficients; the fit is good to 3e-17.
template <typename Real>
HWY_INLINE Real hazard_excess(Real x) {
  static constexpr std::array numerator = {
      0.7978845608028654,    1.1486068294031015,   0.8347197391006205,    0.39525861617281755,
      0.13364661634930505,   0.03353325596829017,  0.006311021469791763,  0.0008807335386512332,
      8.761784176772525e-05, 5.66192002230319e-06, 1.8369883361165534e-07};
  static constexpr std::array denominator = {1.0,
                                             1.8949947540206802,
                                             1.7725829356606835,
                                             1.0677501083976084,
                                             0.4572785538687626,
                                             0.14575066677577433,
                                             0.03526075154324664,
                                             0.006485154960067075,
                                             0.0008920573786981121,
                                             8.798523943493818e-05,
                                             5.661920022303208e-06,
                                             1.8369883361165534e-07};
  const Real bounded = at_most(x, 1e25);  // The powers of a larger one would overflow.
  return polynomial(numerator, bounded) / polynomial(denominator, bounded);
}

template <typename Real>
HWY_INLINE Real normal_cdf(Real z) {
  const Real x = abs(z);
  const Real tail = normal_pdf(x) / (x + hazard_excess(x));
  return select(z < 0.0, tail, 1.0 - tail);
}

// Stretches the logistic curve to a distribution of unit variance.
inline constexpr double logistic_slope = std::numbers::pi * std::numbers::inv_sqrt3;

template <typename Real>
HWY_INLINE Real chance(Curve curve, Real z) {
  return curve == Curve::normal ? normal_cdf(z) : logistic(z * logistic_slope);
}

template <typename Real>
HWY_INLINE Truncation<Real> truncate_win(Real z) {
  const Real x = abs(z);
  const Real excess = hazard_excess(x);
  const Real hazard = x + excess;
  const Real density = normal_pdf(x);
  const Real expected_v = density * hazard / (hazard - density);
  const auto upset = z < 0.0;
  const Real v = select(upset, hazard, expected_v);
  return {v, at_most(v * select(upset, excess, expected_v + x), 1.0)};
}

// The band between two cuts is the tail beyond the near one, less the tail beyond the far one.
template <typename Real>
HWY_INLINE Truncation<Real> truncate_draw(Real lead, Real margin) {
  const Real distance = abs(lead);
  const Truncation<Real> near = truncate_win(margin - distance);
  const Truncation<Real> far = truncate_win(-margin - distance);
  const Real density_ratio = exp(distance * margin * -2.0);
  const Real far_share = density_ratio * near.v / far.v;
  const Real per_band = 1.0 / at_least(1.0 - far_share, 1e-9);
  const Real apart = (far.v - near.v) * per_band;
  const Real wide_pull = near.v * (1.0 - density_ratio) * per_band;
  const Real wide_w = (near.w - far_share * far.w) * per_band + far_share * apart * apart;

  // That difference cancels in a thin band, where the density is close to uniform instead.
  const auto thin = margin * (distance + 1.0) < 1e-3;
  const Real thin_variance = margin * margin * (1.0 / 3);
  const Real pull = select(thin, distance * (1.0 - thin_variance), wide_pull);
  const Real w = select(thin, 1.0 - thin_variance, wide_w);
  return {select(lead < 0.0, pull, -pull), at_most(at_least(w, 0.0), 1.0)};
}

// A win for the first side, or a draw where `drawn` is set.
template <typename Real, typename Mask>
HWY_INLINE Truncation<Real> truncate(Real lead, Real margin, Mask drawn) {
  const Truncation<Real> win = truncate_win(lead - margin);
  if (HWY_LIKELY(!any(drawn))) return win;
  const Truncation<Real> draw = truncate_draw(lead, margin);
  return {select(drawn, draw.v, win.v), select(drawn, draw.w, win.w)};
}

}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
