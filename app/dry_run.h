#pragma once

#include "ratings/result.h"
#include "sharding/workers.h"
#include "stream/files/history.h"
#include "stream/pool.h"

namespace teamskill {

// Reads a history without rating it, and prints how it was understood and every row that would be
// rejected. Like the real run, it fails if there is such a row and rows are not to be skipped.
Status dry_run(HistoryConfig config, const PoolConfig& pool_config, Workers& workers);

}  // namespace teamskill
