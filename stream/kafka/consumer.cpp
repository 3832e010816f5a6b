#include "stream/kafka/consumer.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace teamskill {

Error read_failure(const KafkaClient& consumer, std::string_view topic,
                   const rd_kafka_message_t& message) {
  return consumer.failure(fmt::format("read {} partition {}", topic, message.partition),
                          message.err, rd_kafka_message_errstr(&message));
}

Result<KafkaClient> create_consumer(const KafkaSettings& settings, KafkaProperties defaults) {
  // A broker is sent one fetch at a time, and a fetch of idle partitions holds up the busy ones
  // whose queues were full when it left. So neither may wait long.
  defaults.insert({{"fetch.error.backoff.ms", "100"},
                   {"fetch.queue.backoff.ms", "5"},
                   {"fetch.wait.max.ms", "50"},
                   {"queued.max.messages.kbytes", "16384"}});
  return KafkaClient::create(settings, {.type = RD_KAFKA_CONSUMER,
                                        .defaults = std::move(defaults),
                                        .fixed = {{"auto.commit.enable", "false"},
                                                  {"auto.offset.reset", "error"},
                                                  {"enable.auto.offset.store", "false"},
                                                  {"enable.partition.eof", "true"},
                                                  {"isolation.level", "read_committed"}}});
}

RecordQueue::RecordQueue(const KafkaClient& consumer, const std::string& topic,
                         std::function<void()> on_arrival)
    : on_arrival_(std::move(on_arrival)),
      topic_(consumer.topic(topic)),
      queue_(rd_kafka_queue_new(consumer.get())) {
  if (on_arrival_) {
    rd_kafka_queue_cb_event_enable(
        queue_.get(),
        [](rd_kafka_t*, void* self) { static_cast<RecordQueue*>(self)->on_arrival_(); }, this);
  }
}

RecordQueue::~RecordQueue() {
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  for (const std::int32_t partition : partitions_) {
    rd_kafka_consume_stop(topic_.get(), partition);
  }
}

void RecordQueue::add(std::int32_t partition, std::int64_t offset) {
  TEAMSKILL_CHECK(rd_kafka_consume_start_queue(topic_.get(), partition, offset, queue_.get()) == 0);
  partitions_.push_back(partition);
}

void RecordQueue::take(std::vector<KafkaMessage>& messages, KafkaTimeout timeout) {
  // A batch call waits out its whole timeout unless it fills, so only the first message is awaited.
  if (timeout.count() > 0) {
    KafkaMessage first(rd_kafka_consume_queue(queue_.get(), timeout.count()));
    if (!first) {
      return;
    }
    messages.push_back(std::move(first));
  }
  std::array<rd_kafka_message_t*, 1024> taken;  // NOLINT(*-member-init): filled before it is read.
  const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, taken.data(), taken.size());
  for (ssize_t i = 0; i < count; ++i) {
    messages.emplace_back(taken[i]);
  }
}

}  // namespace teamskill
