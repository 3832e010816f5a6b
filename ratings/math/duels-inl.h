// Runs a two-team formula across contests, one in each SIMD lane.

// Highway includes this file once for each target.
#if defined(TEAMSKILL_MATH_DUELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEAMSKILL_MATH_DUELS_INL_H
#undef TEAMSKILL_MATH_DUELS_INL_H
#else
#define TEAMSKILL_MATH_DUELS_INL_H
#endif

#include <array>
#include <utility>

#include "ratings/math/contest.h"
#include "ratings/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {

// A `Formula` has three steps, joined by arrays of any length:
//   read(first, second) -> array<double>       takes what it needs from the two teams;
//   solve(array<Real>) -> array<Real>          is the arithmetic;
//   write(place, array<double>)                stores the answers.
template <typename Formula>
class DuelBatch {
 public:
  HWY_INLINE explicit DuelBatch(const Formula& formula) : formula_(formula) {}

  // Solves every two-team contest, and says whether there were others.
  HWY_INLINE bool run(const Contests& contests) {
    bool others = false;
    std::size_t count = 0;
    ContestPlace place{};
    for (const std::uint32_t size : contests.sizes) {
      if (HWY_LIKELY(size == 2)) {
        const Performance* teams = &contests.teams[place.first_team];
        if (contests.sizes.size() == 1) {
          formula_.write(place, formula_.solve(formula_.read(teams[0], teams[1])));
          return false;
        }
        put(formula_.read(teams[0], teams[1]), inputs_, count, each_input);
        places_[count++] = place;
        if (count == capacity) flush(std::exchange(count, 0));
      } else {
        others = true;
      }
      place = {.contest = place.contest + 1, .first_team = place.first_team + size};
    }
    if (count > 0) flush(count);
    return others;
  }

 private:
  // Enough that the first stores have left the store buffer before they are loaded as vectors.
  static constexpr std::size_t capacity = 64;
  static constexpr std::make_index_sequence<Formula::inputs> each_input{};
  static constexpr std::make_index_sequence<Formula::outputs> each_output{};

  template <std::size_t Count>
  using Columns = std::array<std::array<double, capacity>, Count>;

  template <typename Real, std::size_t... Column>
  static HWY_INLINE void put(const std::array<Real, sizeof...(Column)>& values,
                             Columns<sizeof...(Column)>& columns, std::size_t row,
                             std::index_sequence<Column...> /*each*/) {
    (store(values[Column], &columns[Column][row]), ...);
  }

  template <typename Real, std::size_t... Column>
  static HWY_INLINE std::array<Real, sizeof...(Column)> get(
      const Columns<sizeof...(Column)>& columns, std::size_t row,
      std::index_sequence<Column...> /*each*/) {
    return {load<Real>(&columns[Column][row])...};
  }

  void flush(std::size_t count) {
    for (std::size_t row = count; row < padded(count); ++row) {
      put(get<double>(inputs_, 0, each_input), inputs_, row, each_input);
    }
    for (std::size_t row = 0; row < count; row += lane_count<Lanes>) {
      put(formula_.solve(get<Lanes>(inputs_, row, each_input)), outputs_, row, each_output);
    }
    for (std::size_t row = 0; row < count; ++row) {
      formula_.write(places_[row], get<double>(outputs_, row, each_output));
    }
  }

  alignas(64) Columns<Formula::inputs> inputs_;
  alignas(64) Columns<Formula::outputs> outputs_;
  std::array<ContestPlace, capacity> places_;
  Formula formula_;
};

}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
