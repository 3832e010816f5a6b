// Checkpoints in a topic of two partitions. One holds chunks, each keyed by the name of its upload
// and its number. The other is a log of JSON records that add a finished upload or remove one.
// Both are cut from the front as checkpoints are removed.
#pragma once

#include <memory>
#include <string>

#include "stream/kafka/client.h"
#include "stream/storage/checkpoint_store.h"

namespace teamskill {

// `admin` must outlive the store, and the store its readers and writers.
[[nodiscard]] std::unique_ptr<CheckpointStore> make_checkpoint_topic(const KafkaSettings& settings,
                                                                     const KafkaClient& admin,
                                                                     std::string topic);

}  // namespace teamskill
