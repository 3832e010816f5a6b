// JSON events to matches.
#pragma once

#include <cstddef>
#include <memory>

#include "stream/batch.h"
#include "stream/formats/input_config.h"

namespace teamskill {

class MatchBuilder;

// Cheap to copy. Any number of threads may use one at once, each on its own batch.
class EventDecoder {
 public:
  // The mapping must be one that InputConfig::from_table accepts.
  explicit EventDecoder(const InputConfig& config = {});

  // Turns each of `batch.events` into a match or a rejection, filling `list`, `names`, `origins`,
  // `tags` and `rejections`. Seats come unnumbered, or as `anonymous_player`; all have a name.
  void decode(Batch& batch) const;

  // The same for matches not yet played: no result is needed, and every team gets rank 1. These are
  // in our own format whatever the mapping.
  void decode_lineups(Batch& batch) const;

  // For a batch that mixes formats: decodes the builder's events from `first` to before `last`.
  void decode(MatchBuilder& builder, std::size_t first, std::size_t last) const;

 private:
  struct Plan;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace teamskill
