#include "ratings/math/functions.h"

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ratings/math/functions.cpp"
#include <hwy/foreach_target.h>

#include "ratings/math/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {
namespace {

template <Lanes (*Wide)(Lanes), double (*Single)(double)>
HWY_INLINE void transform(std::span<double> values) {
  std::size_t index = 0;
  for (; index + lane_count<Lanes> <= values.size(); index += lane_count<Lanes>) {
    store(Wide(load<Lanes>(&values[index])), &values[index]);
  }
  for (; index < values.size(); ++index) values[index] = Single(values[index]);
}

void exp_each(std::span<double> values) { transform<exp, exp>(values); }
void log_each(std::span<double> values) { transform<log, log>(values); }
void logistic_each(std::span<double> values) { transform<logistic, logistic>(values); }
void normal_cdf_each(std::span<double> values) { transform<normal_cdf, normal_cdf>(values); }

bool target_has_avx2() { return HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3; }

}  // namespace
}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill::math {

HWY_EXPORT(exp_each);
HWY_EXPORT(log_each);
HWY_EXPORT(logistic_each);
HWY_EXPORT(normal_cdf_each);
HWY_EXPORT(target_has_avx2);

bool uses_avx2() noexcept { return HWY_DYNAMIC_DISPATCH(target_has_avx2)(); }

void exp(std::span<double> values) noexcept { HWY_DYNAMIC_DISPATCH(exp_each)(values); }
void log(std::span<double> values) noexcept { HWY_DYNAMIC_DISPATCH(log_each)(values); }
void logistic(std::span<double> values) noexcept { HWY_DYNAMIC_DISPATCH(logistic_each)(values); }
void normal_cdf(std::span<double> values) noexcept {
  HWY_DYNAMIC_DISPATCH(normal_cdf_each)(values);
}

double exp(double x) noexcept { return HWY_STATIC_DISPATCH(exp)(x); }
double log(double x) noexcept { return HWY_STATIC_DISPATCH(log)(x); }
double logistic(double x) noexcept { return HWY_STATIC_DISPATCH(logistic)(x); }
double normal_pdf(double z) noexcept { return HWY_STATIC_DISPATCH(normal_pdf)(z); }
double normal_cdf(double z) noexcept { return HWY_STATIC_DISPATCH(normal_cdf)(z); }
Truncation<> truncate_win(double z) noexcept { return HWY_STATIC_DISPATCH(truncate_win)(z); }
Truncation<> truncate_draw(double lead, double margin) noexcept {
  return HWY_STATIC_DISPATCH(truncate_draw)(lead, margin);
}

double normal_quantile(double p) noexcept {
  if (p == 0.5) return 0;
  if (p > 0.5) return -normal_quantile(1 - p);
  // log Phi is concave, so Newton's method climbs to the root from this bound without passing it.
  const double target = log(p);
  const double log_peak = log(normal_pdf(0));
  double z = -__builtin_sqrt(-2 * target);
  for (int step = 0; step < 8; ++step) {
    const double slope = truncate_win(z).v;
    z += (target - (log_peak - z * z / 2 - log(slope))) / slope;
  }
  return z;
}

}  // namespace teamskill::math
#endif
