#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "stream/kafka/cluster.h"
#include "stream/storage/transport.h"

namespace teamskill {

// Reads one partition from `range.first`, with a client of its own. `range.end` is the end at
// opening: the reader blocks until it is reached.
Attempt<std::unique_ptr<LogReader>> read_partition(const KafkaSettings& settings,
                                                   const std::string& topic, std::int32_t partition,
                                                   OffsetRange range);

}  // namespace teamskill
