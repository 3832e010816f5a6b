// Questions and orders to the cluster. Any client will do, and each call waits for its answer.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ratings/result.h"
#include "stream/kafka/client.h"

namespace teamskill {

struct TopicSpec {
  std::string name;
  int partitions = 1;
  int replicas = -1;  // -1 is the cluster's default.
  KafkaProperties config{};
};

struct TopicShape {
  int partitions = 0;  // None if the topic does not exist.
  int replicas = 0;
  int brokers = 0;  // In the cluster.
};

struct OffsetRange {
  std::int64_t first = 0;
  std::int64_t end = 0;  // For a consumer, where the oldest open transaction starts.
};

// Refuses a name that Kafka would, also once `suffix_bytes` more have been added to it.
Status check_topic_name(std::string_view name, std::size_t suffix_bytes = 0);

// Never creates the topic. As a first request, it also shows whether the cluster can be reached.
Result<TopicShape> topic_shape(const KafkaClient& client, const std::string& topic,
                               KafkaTimeout timeout = request_timeout);
// Creates the topic unless it exists, and returns once it can be used.
Result<TopicShape> ensure_topic(const KafkaClient& client, const TopicSpec& topic);
// The settings in effect, inherited ones included.
Result<KafkaProperties> topic_config(const KafkaClient& client, const std::string& topic);

Result<OffsetRange> offset_range(const KafkaClient& client, const std::string& topic,
                                 std::int32_t partition);
Status delete_records_before(const KafkaClient& client, const std::string& topic,
                             std::int32_t partition, std::int64_t offset);

// Sends a request of librdkafka's admin API, and returns its result if it has one.
using ClusterRequest = std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;
Result<Owned<rd_kafka_event_t>> ask_cluster(const KafkaClient& client, std::string_view action,
                                            const ClusterRequest& request,
                                            KafkaTimeout timeout = request_timeout);

}  // namespace teamskill
