#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stream/kafka/pool_topics.h"
#include "stream/kafka/producer.h"
#include "stream/kafka/request_watch.h"
#include "stream/storage/transport.h"

namespace teamskill {

// One past the last record that a transaction wrote to each log; 0 where it wrote none.
struct LogEnds {
  std::int64_t journal = 0;
  std::int64_t names = 0;
};

// A pool's transactional producer. One thread at a time may use it.
//
// It never aborts: after any fault it must be destroyed, before the records' bytes are, and its
// successor's `open` settles the transaction one way or the other.
class TransactionWriter {
 public:
  // Fences every earlier writer of the pool.
  static Attempt<std::unique_ptr<TransactionWriter>> open(const KafkaSettings& settings,
                                                          const std::string& pool,
                                                          const TopicLimits& limits);

  Attempt<LogEnds> commit(const Transaction& transaction);

 private:
  Attempt<> send_in_rounds(const Transaction& transaction);
  Attempt<> send(Topic topic, std::span<const Record> records, bool ends_topic);

  Fault fault_of(std::string_view action, const rd_kafka_error_t& error) const;
  Fault fault_of(const Error& error) const;

  std::string pool_;
  TopicLimits limits_;
  std::vector<rd_kafka_message_t> outgoing_;
  // Written by librdkafka's threads.
  std::atomic<std::int64_t> journal_end_ = 0;
  std::atomic<std::int64_t> names_end_ = 0;
  RequestWatch requests_;

  std::optional<Producer> producer_;
  std::array<Owned<rd_kafka_topic_t>, topic_suffixes.size()> topics_;
};

}  // namespace teamskill
