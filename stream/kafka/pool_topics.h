// The topics of one pool: their names, and the settings that they need.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "stream/kafka/cluster.h"
#include "stream/storage/transport.h"

namespace teamskill {

// What the topics were found to allow.
struct TopicLimits {
  std::size_t record_bytes_max = 0;  // Of an output record's key and value.
  std::size_t request_bytes = 0;     // How much to send to a partition at once.
  std::array<int, topic_suffixes.size()> partitions{};
};

std::string topic_name(std::string_view pool, Topic topic);
std::string checkpoints_topic(std::string_view pool);

// A pool's name is its input topic's. It must leave room for the suffixes, and be no topic that
// another of the pools uses.
Status check_pool_names(std::span<const std::string> pools);

// Fails if the broker does not answer soon, or the topic does not exist.
Result<TopicShape> input_shape(const KafkaClient& client, const std::string& pool);

// The input topic is the user's to create; until it exists, nothing else is. Creates the other
// topics, and gives a lasting fault for one whose settings could lose data.
Attempt<TopicLimits> prepare_topics(const KafkaClient& admin, const KafkaSettings& settings,
                                    const std::string& pool);

}  // namespace teamskill
