#include "ratings/math/propagation.h"

#include <algorithm>
#include <vector>

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ratings/math/propagation.cpp"
#include <hwy/foreach_target.h>

#include "ratings/math/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace teamskill::math::HWY_NAMESPACE {
namespace {

using Chain = std::span<const std::uint32_t>;

// Each round shrinks the error severalfold, so what is left is well below the last change.
constexpr double settled_change = 1e-9;
constexpr int rounds_max = 200;

// One chain in each lane. A shorter chain is padded with links that never change, and a chain that
// has settled is frozen, so no lane's result depends on its neighbours.
template <typename Real>
class Propagation {
 public:
  Propagation(std::span<const Performance> teams, std::span<const Chain> chains) : chains_(chains) {
    for (const Chain chain : chains) length_ = std::max(length_, chain.size());
    thread_local std::vector<Place> places;
    places.assign(length_, Place{});
    places_ = places.data();
    for (std::size_t index = 0; index < length_; ++index) places_[index].variance.fill(1);
    for (std::size_t lane = 0; lane < chains.size(); ++lane) read(teams, lane);
  }

  void run() {
    Real change = 1.0;
    for (int round = 0; round < rounds_max && any(change > settled_change); ++round) {
      const auto moving = change > settled_change;
      change = 0.0;
      for (std::size_t link = 0; link + 1 < length_; ++link) {
        change = at_least(change, compare(places_[link], places_[link + 1], moving));
      }
      // The last link would only repeat itself, and the first opens the next round.
      for (std::size_t link = length_ - 2; link-- > 1;) {
        change = at_least(change, compare(places_[link], places_[link + 1], moving));
      }
    }
  }

  void write(std::span<Correction> corrections) const {
    for (std::size_t lane = 0; lane < chains_.size(); ++lane) {
      const Place* place = places_;
      for (const std::uint32_t team : chains_[lane]) {
        const double precision = place->above.precision[lane] + place->below.precision[lane];
        const double pull = place->above.pull[lane] + place->below.pull[lane];
        const double kept = 1 / (1 + place->variance[lane] * precision);
        corrections[team] = {.mean_step = pull * kept, .variance_step = precision * kept};
        ++place;
      }
    }
  }

 private:
  using Row = std::array<double, lane_count<Real>>;

  // A Gaussian in natural parameters, about the performance less its prior mean. Leaving the mean
  // out keeps large ratings from swamping small corrections.
  struct Message {
    Row precision;
    Row pull;
  };

  // A team, and its link to the team that finished next.
  struct alignas(sizeof(Row)) Place {
    Row variance;
    Message above;
    Message below;
    Row linked;
    Row lead;
    Row margin;
    Row drawn;
    Row v;
    Row w;
  };

  struct Cavity {
    Real offset;
    Real variance;
  };

  void read(std::span<const Performance> teams, std::size_t lane) {
    const Chain chain = chains_[lane];
    for (std::size_t index = 0; index < chain.size(); ++index) {
      const Performance& team = teams[chain[index]];
      Place& place = places_[index];
      place.variance[lane] = team.variance + team.noise;
      if (index + 1 == chain.size()) break;
      const Performance& next = teams[chain[index + 1]];
      place.linked[lane] = 1;
      place.lead[lane] = team.mean - next.mean;
      place.margin[lane] = sqrt(team.margin_square + next.margin_square);
      place.drawn[lane] = team.rank == next.rank ? 1 : 0;
    }
  }

  static HWY_INLINE Real get(const Row& row) { return load<Real>(row.data()); }

  template <typename Mask>
  static HWY_INLINE void set(Row& row, Real value, Mask live) {
    store(select(live, value, get(row)), row.data());
  }

  // What is believed of a team from its prior and its other link.
  static HWY_INLINE Cavity cavity(const Place& place, const Message& other) {
    const Real variance = get(place.variance) / (1.0 + get(place.variance) * get(other.precision));
    return {variance * get(other.pull), variance};
  }

  // Never divides by 1 - w, which is 0 for an exact tie and nearly so for a great upset.
  template <typename Mask>
  static HWY_INLINE void send(Message& message, Cavity to, Cavity from, Real shift, Real w,
                              Mask live) {
    const Real scale = 1.0 / (from.variance + to.variance * (1.0 - w));
    set(message.precision, w * scale, live);
    set(message.pull, (shift + to.offset * w) * scale, live);
  }

  // Refines one link, and returns how much it changed.
  template <typename Mask>
  static HWY_INLINE Real compare(Place& upper, Place& lower, Mask moving) {
    const Mask live = both(moving, get(upper.linked) > 0.0);
    const Cavity first = cavity(upper, upper.above);
    const Cavity second = cavity(lower, lower.below);
    const Real deviation = sqrt(first.variance + second.variance);
    const Real unit = 1.0 / deviation;
    const auto [v, w] = truncate((get(upper.lead) + (first.offset - second.offset)) * unit,
                                 get(upper.margin) * unit, get(upper.drawn) > 0.0);
    send(upper.below, first, second, v * deviation, w, live);
    send(lower.above, second, first, -v * deviation, w, live);

    const Real change = at_least(abs(v - get(upper.v)) / (1.0 + abs(v)), abs(w - get(upper.w)));
    set(upper.v, v, live);
    set(upper.w, w, live);
    return select(live, change, 0.0);
  }

  std::span<const Chain> chains_;
  std::size_t length_ = 0;
  Place* places_ = nullptr;
};

template <typename Real>
void solve(std::span<const Performance> teams, std::span<const Chain> chains,
           std::span<Correction> corrections) {
  Propagation<Real> propagation(teams, chains);
  propagation.run();
  propagation.write(corrections);
}

void propagate_chains(std::span<const Performance> teams, std::span<const Chain> chains,
                      std::span<Correction> corrections) {
  while (chains.size() > 1) {
    const std::size_t count = std::min(chains.size(), lane_count<Lanes>);
    solve<Lanes>(teams, chains.first(count), corrections);
    chains = chains.subspan(count);
  }
  if (!chains.empty()) solve<double>(teams, chains, corrections);
}

}  // namespace
}  // namespace teamskill::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill::math {

HWY_EXPORT(propagate_chains);

void propagate(std::span<const Performance> teams,
               std::span<const std::span<const std::uint32_t>> chains,
               std::span<Correction> corrections) {
  HWY_DYNAMIC_DISPATCH(propagate_chains)(teams, chains, corrections);
}

}  // namespace teamskill::math
#endif
