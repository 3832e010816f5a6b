// The transcendental functions behind every rating. The C library's differ between versions and
// processors; these give the same bits everywhere. All are pure, and finite for finite input.
#pragma once

#include <span>

namespace teamskill::math {

[[nodiscard]] double exp(double x) noexcept;  // 0 below -708; stops growing at 709.
[[nodiscard]] double log(double x) noexcept;  // Stops falling at the smallest normal double.
[[nodiscard]] double logistic(double x) noexcept;
[[nodiscard]] double normal_pdf(double z) noexcept;
[[nodiscard]] double normal_cdf(double z) noexcept;

// The inverse of `normal_cdf`, for 0 < p < 1. It iterates, so keep it off hot paths.
[[nodiscard]] double normal_quantile(double p) noexcept;

// The same in place over an array, with SIMD.
void exp(std::span<double> values) noexcept;
void log(std::span<double> values) noexcept;
void logistic(std::span<double> values) noexcept;
void normal_cdf(std::span<double> values) noexcept;

// Whether the instruction set chosen for those has AVX2.
[[nodiscard]] bool uses_avx2() noexcept;

// What a result says about a performance difference of unit variance: its mean moves by `v`, and
// its variance falls by the share `w`.
template <typename Real = double>
struct Truncation {
  Real v;
  Real w;
};

// The difference, expected to be `z`, was above zero.
[[nodiscard]] Truncation<> truncate_win(double z) noexcept;

// The difference, expected to be `lead`, was within `margin` of zero. A margin of 0 is allowed.
[[nodiscard]] Truncation<> truncate_draw(double lead, double margin) noexcept;

}  // namespace teamskill::math
