// Finds the parameters of a model that give the least loss.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "ratings/model.h"
#include "sharding/workers.h"

namespace teamskill {

struct Search {
  ModelSpec start;
  std::vector<Parameter> parameters;  // Those to fit, each with a range to search.
  // The mean over `matches` matches. It is called from many threads at once.
  std::function<double(const ModelSpec&)> loss;
  std::size_t matches = 0;
  std::size_t steps = 0;
  std::function<void(double share)> progress;
};

// `search.start` with the parameters set. The number of workers has no effect on the result.
[[nodiscard]] ModelSpec find_best(const Search& search, Workers& workers);

}  // namespace teamskill
