// What differs between two states of one pool.
#pragma once

#include <functional>

#include "stream/pool.h"
#include "stream/service/committer.h"

namespace teamskill {

// Either row is null where the player has no rating. With no `before`, every player has changed.
using PlayerChangeVisit =
    std::function<void(PlayerNumber, const PlayerState* before, const PlayerState* after)>;
void for_each_changed_player(const PoolSnapshot* before, const PoolSnapshot& after,
                             const PlayerChangeVisit& visit);

// Sends the records that the latest revision changed, in many transactions between those of live
// matches, and then journals that it is done. Until then a restart does it again.
Attempt<> publish_changes(PoolContext& context, Committer& committer);

}  // namespace teamskill
