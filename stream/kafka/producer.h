#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "ratings/result.h"
#include "stream/kafka/client.h"

namespace teamskill {

// The largest record that is written, and that the topics made by `serve` accept. The rated record
// of a match within the event limits is smaller.
inline constexpr std::size_t kafka_record_bytes_max = std::size_t{16} << 20;

// A record for `Producer::send`. An empty key is no key, and a value with no data is a tombstone.
inline rd_kafka_message_t outgoing_record(std::string_view key, std::string_view value) {
  rd_kafka_message_t record{};
  record.key = key.empty() ? nullptr : const_cast<char*>(key.data());
  record.key_len = key.size();
  record.payload = const_cast<char*>(value.data());
  record.len = value.size();
  return record;
}

// An idempotent producer with a bounded queue, which partitions keys as the Java client does.
// Records are stamped with the time of sending. Any thread may use it.
class Producer {
 public:
  enum class Values : std::uint8_t {
    copied,
    borrowed,  // They must stay as they are until a flush succeeds or the producer is destroyed.
  };

  // `role` adds to the properties that every producer has.
  static Result<Producer> create(const KafkaSettings& settings, ClientRole role = {});

  // Queues the records in order, waiting while the queue is full. `topic` comes from `client()`.
  // With no partition given, the key decides. Fails once any record has not been delivered.
  Status send(rd_kafka_topic_t* topic, std::span<rd_kafka_message_t> records, Values values,
              std::int32_t partition = RD_KAFKA_PARTITION_UA);
  // Waits until all that was sent is acknowledged. Fails if any record ever was not.
  Status flush(KafkaTimeout timeout);

  const KafkaClient& client() const { return client_; }

 private:
  explicit Producer(KafkaClient client) : client_(std::move(client)) {}

  KafkaClient client_;
};

}  // namespace teamskill
