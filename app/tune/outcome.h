// What `tune` found, for a person, a script and `--config`.
#pragma once

#include <string>
#include <vector>

#include "app/options.h"
#include "app/tune/trial.h"
#include "ratings/model.h"

namespace teamskill {

struct TuneOutcome {
  std::vector<Parameter> parameters;  // Those that were fitted, with the values they started at.
  ModelSpec start;
  ModelSpec fitted;
  MatchRange fitted_on;
  MatchRange held_out;
  TrialScore before;  // On the held-out matches, as is `after`.
  TrialScore after;

  bool gained() const { return after.loss < before.loss; }
};

[[nodiscard]] std::string outcome_table(const TuneOutcome& outcome);
[[nodiscard]] std::string outcome_json(const TuneOutcome& outcome);
// Holds the fitted values only if they gained. `input` is carried over, so that the file can take
// the place of the one that it came from.
[[nodiscard]] std::string outcome_config(const TuneOutcome& outcome, const ConfigTable& input);

}  // namespace teamskill
