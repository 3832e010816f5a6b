#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "stream/kafka/settings.h"
#include "stream/load/replay_ledger.h"
#include "stream/load/target.h"

namespace teamskill {

struct KafkaTargetOptions {
  std::string topic;
  int partitions = 1;  // If the topic has to be created.
  bool wait = true;    // Whether to read the answers.
  // How long the rated topic may take to appear, and how long a silence ends the wait for answers.
  std::chrono::milliseconds patience{30'000};
};

// Sends to the topic T, keyed by match id. Answers are the committed records of T.rated and, if
// that exists, T.rejected. They go by their keys, so any processor can be measured.
Result<std::unique_ptr<ReplayTarget>> open_kafka_target(const KafkaSettings& settings,
                                                        const KafkaTargetOptions& options,
                                                        ReplayLedger& ledger);

}  // namespace teamskill
