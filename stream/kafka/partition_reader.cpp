#include "stream/kafka/partition_reader.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "stream/kafka/consumer.h"

namespace teamskill {
namespace {

class PartitionReader final : public LogReader {
 public:
  PartitionReader(KafkaClient consumer, const std::string& topic, std::int32_t partition,
                  OffsetRange range)
      : consumer_(std::move(consumer)), topic_(topic), queue_(consumer_, topic), unread_(range) {
    queue_.add(partition, range.first);
  }

  std::int64_t end_at_opening() const override { return unread_.end; }

  Attempt<std::optional<LogRecord>> next() override {
    while (head_ < messages_.size() || refill()) {
      const rd_kafka_message_t& message = *messages_[head_];
      if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_partition_end(message)) {
        return passing_fault(read_failure(consumer_, topic_, message).message);
      }
      ++head_;
      // A log ends in a transaction marker, so only the broker can say that the end has come.
      if (is_partition_end(message)) {
        unread_.first = message.offset;
        continue;
      }
      unread_.first = message.offset + 1;
      return std::optional(LogRecord{message.offset, {key_of(message), value_of(message)}});
    }
    if (is_behind()) {
      const std::string action = fmt::format("read the topic {}", topic_);
      return passing_fault(consumer_.failure(action, RD_KAFKA_RESP_ERR__TIMED_OUT).message);
    }
    return std::optional<LogRecord>();
  }

 private:
  bool is_behind() const { return unread_.first < unread_.end; }

  bool refill() {
    messages_.clear();
    head_ = 0;
    queue_.take(messages_, is_behind() ? request_timeout : KafkaTimeout());
    return !messages_.empty();
  }

  KafkaClient consumer_;
  std::string topic_;
  RecordQueue queue_;
  std::vector<KafkaMessage> messages_;
  std::size_t head_ = 0;
  OffsetRange unread_;
};

}  // namespace

Attempt<std::unique_ptr<LogReader>> read_partition(const KafkaSettings& settings,
                                                   const std::string& topic, std::int32_t partition,
                                                   OffsetRange range) {
  auto consumer = create_consumer(
      settings, {{"fetch.wait.max.ms", "100"}, {"max.partition.fetch.bytes", "4194304"}});
  if (!consumer) {
    return lasting_fault(consumer.error().message);
  }
  return std::unique_ptr<LogReader>(
      std::make_unique<PartitionReader>(std::move(*consumer), topic, partition, range));
}

}  // namespace teamskill
