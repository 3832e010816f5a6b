// The one way into a batch, whatever the format: it checks a match and puts it in canonical order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stream/batch.h"
#include "stream/formats/input_config.h"
#include "stream/formats/match_draft.h"

namespace teamskill {

// Fills one batch, which must hold no matches yet. Its working memory belongs to the thread, so
// that no match allocates; a thread therefore uses one builder at a time. Given a roster to search,
// it has numbered the known players by the time it is gone.
class MatchBuilder {
 public:
  enum class Results : std::uint8_t { required, ignored };

  MatchBuilder(Batch& batch, const InputConfig& config, Results results = Results::required);
  ~MatchBuilder();

  Batch& batch() { return batch_; }
  // A copy that lasts as long as the batch.
  std::string_view keep(std::string_view text);

  // The empty draft of the next match, to be followed by `finish` or `reject`.
  MatchDraft& begin();
  MatchDraft& draft();
  // Adds the draft as the match of the event with this index, or rejects it.
  void finish(std::size_t event);
  void reject(std::size_t event, std::string_view reason, std::string message);

 private:
  class Work;

  Batch& batch_;
  const InputConfig& config_;
  Work& work_;
  std::optional<Roster::Search> search_;
};

}  // namespace teamskill
