#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"
#include "stream/kafka/client.h"

namespace teamskill {

// A record, or with `err` set an event: the partition's end was reached, or reading failed.
using KafkaMessage = Owned<rd_kafka_message_t>;

inline std::string_view key_of(const rd_kafka_message_t& record) {
  return {static_cast<const char*>(record.key), record.key_len};
}
inline std::string_view value_of(const rd_kafka_message_t& record) {
  return {static_cast<const char*>(record.payload), record.len};
}
// Its offset is then that of the next record to come.
inline bool is_partition_end(const rd_kafka_message_t& message) {
  return message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
}

// Explains a message that is neither a record nor the partition's end.
Error read_failure(const KafkaClient& consumer, std::string_view topic,
                   const rd_kafka_message_t& message);

// A client for `RecordQueue`s. It reads committed records only, belongs to no group, and reports
// an offset that is out of range where librdkafka would skip to the end.
Result<KafkaClient> create_consumer(const KafkaSettings& settings, KafkaProperties defaults = {});

// A bounded queue that some partitions of one topic are fetched into. One thread at a time may use
// it, and a client may read a partition into only one queue at a time.
class RecordQueue {
 public:
  // `on_arrival` is called from another thread when the queue stops being empty.
  RecordQueue(const KafkaClient& consumer, const std::string& topic,
              std::function<void()> on_arrival = {});
  RecordQueue(const RecordQueue&) = delete;
  RecordQueue& operator=(const RecordQueue&) = delete;
  ~RecordQueue();

  // Starts fetching at `offset`, which may be RD_KAFKA_OFFSET_BEGINNING.
  void add(std::int32_t partition, std::int64_t offset);
  // Appends what has arrived, waiting up to `timeout` only if nothing has.
  void take(std::vector<KafkaMessage>& messages, KafkaTimeout timeout = {});

 private:
  std::function<void()> on_arrival_;
  Owned<rd_kafka_topic_t> topic_;
  Owned<rd_kafka_queue_t> queue_;
  std::vector<std::int32_t> partitions_;
};

}  // namespace teamskill
