// Who is on which team and who won, from the several ways in which a draft can say so.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/match_draft.h"

namespace teamskill {

// Merges the one-player teams of a flat draft that share a name. With no names each plays alone.
Status merge_flat_teams(MatchDraft& draft);

// Gives every team a rank: its own, else one from `winner` or the outcomes, else from the scores.
// Leaves higher scores better, and keeps them only if every team has one. `places` receives each
// team's place from 1, with no gaps.
Status settle_result(MatchDraft& draft, const InputConfig& config,
                     std::vector<std::uint16_t>& places);

}  // namespace teamskill
