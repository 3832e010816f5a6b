#pragma once

#include <algorithm>
#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/histogram.hpp>
#include <boost/histogram/storage_adaptor.hpp>
#include <cstdint>
#include <optional>
#include <tuple>

#include "stream/load/replay_ledger.h"

namespace teamskill {

// Latencies from a microsecond to a day, in bins under 1% wide.
class Latencies {
 public:
  void add(double milliseconds) {
    histogram_(milliseconds);
    ++count_;
    max_ = std::max(max_, milliseconds);
  }

  std::optional<LatencyMs> summary() const {
    if (count_ == 0) return std::nullopt;
    return LatencyMs{quantile(500), quantile(950), quantile(990), quantile(999), max_};
  }

 private:
  using Axis = boost::histogram::axis::regular<double, boost::histogram::axis::transform::log>;

  // The upper edge of the bin that holds it, so that no latency is understated.
  double quantile(std::uint64_t per_mille) const {
    const Axis& axis = histogram_.axis();
    std::uint64_t seen = 0;
    for (int bin = -1; bin < axis.size(); ++bin) {
      seen += histogram_.at(bin);
      if (1000 * seen >= per_mille * count_) return std::min(axis.value(bin + 1), max_);
    }
    return max_;
  }

  boost::histogram::histogram<std::tuple<Axis>, boost::histogram::dense_storage<std::uint64_t>>
      histogram_{Axis(2600, 1e-3, 1e8)};
  std::uint64_t count_ = 0;
  double max_ = 0;
};

}  // namespace teamskill
