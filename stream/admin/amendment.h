// The one mechanism behind void, correct and rebuild: rate the edited history into a second pool
// while the first serves, catch up, and switch.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "stream/admin/operation.h"

namespace teamskill {

// For the rated topic: that a match was voided or corrected.
struct AmendedMatch {
  std::string id;
  Seq seq = 0;
  std::string_view event{};  // The correction, or nothing for a void.
};

struct Amendment {
  Amend amend;
  std::vector<AmendedMatch> matches{};
  // Ids that were to be barred before they arrive. If one arrives first, nothing is changed.
  std::vector<MatchKey> awaited{};
  // A dry run numbers its newcomers without enrolling them.
  std::map<PlayerNumber, std::string> unenrolled{};
};

// Returns the answer, with who moved or would move; nothing if an awaited match arrived meanwhile.
Granted<std::optional<Json>> carry_out(Operation& operation, const Amendment& amendment);

// Visits the journal's matches as they now stand, as far back as it goes, and then renews the
// operation's state.
using MatchVisit = std::function<void(const Match&, const MatchOrigin&)>;
Granted<> for_each_journalled_match(Operation& operation, const MatchVisit& visit);

}  // namespace teamskill
