#pragma once

#include <memory>
#include <string>

#include "stream/kafka/pool_group.h"
#include "stream/storage/transport.h"

namespace teamskill {

// The transport of the pool whose input is `topic`. It does not touch Kafka before `prepare`, by
// when the pool must have been added to the group.
[[nodiscard]] std::unique_ptr<Transport> make_kafka_transport(std::shared_ptr<PoolGroup> group,
                                                              std::string topic);

}  // namespace teamskill
