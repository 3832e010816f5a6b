#pragma once

#include <memory>
#include <string_view>

#include "stream/load/replay_ledger.h"
#include "stream/load/target.h"

namespace teamskill {

// Posts to an embedded service, one request at a time so that the matches keep their order. Each
// reply answers for its request's events. Nothing is sent yet.
Result<std::unique_ptr<ReplayTarget>> open_http_target(std::string_view url, std::string_view pool,
                                                       ReplayLedger& ledger);

}  // namespace teamskill
