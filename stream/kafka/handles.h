// Ownership of librdkafka's objects.
#pragma once

#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <memory>

namespace teamskill {

struct KafkaDeleter {
  // Closing a consumer waits for its coordinator, which may be gone. A group is left explicitly.
  void operator()(rd_kafka_t* client) const {
    rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  }
  void operator()(rd_kafka_AdminOptions_t* options) const {
    rd_kafka_AdminOptions_destroy(options);
  }
  void operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
  void operator()(rd_kafka_ConfigResource_t* resource) const {
    rd_kafka_ConfigResource_destroy(resource);
  }
  void operator()(rd_kafka_DeleteRecords_t* request) const {
    rd_kafka_DeleteRecords_destroy(request);
  }
  void operator()(rd_kafka_error_t* error) const { rd_kafka_error_destroy(error); }
  void operator()(rd_kafka_event_t* event) const { rd_kafka_event_destroy(event); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(const rd_kafka_metadata_t* metadata) const {
    rd_kafka_metadata_destroy(metadata);
  }
  void operator()(rd_kafka_NewTopic_t* topic) const { rd_kafka_NewTopic_destroy(topic); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
};

// Every object must be released before the client that it came from.
template <typename T>
using Owned = std::unique_ptr<T, KafkaDeleter>;

// Where librdkafka writes why a call failed.
using ErrorText = std::array<char, 512>;

// librdkafka's unit and width for a timeout.
using KafkaTimeout = std::chrono::duration<int, std::milli>;

// The longest that one request to the cluster is awaited.
inline constexpr KafkaTimeout request_timeout{10'000};
// The same for a request that is made to learn whether the cluster answers at all.
inline constexpr KafkaTimeout probe_timeout{4'000};

}  // namespace teamskill
