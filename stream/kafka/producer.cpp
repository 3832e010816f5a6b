#include "stream/kafka/producer.h"

#include <fmt/format.h>

#include <algorithm>

namespace teamskill {

Result<Producer> Producer::create(const KafkaSettings& settings, ClientRole role) {
  role.type = RD_KAFKA_PRODUCER;
  role.fixed.insert({{"delivery.report.only.error", "true"},
                     {"enable.idempotence", "true"},
                     {"partitioner", "murmur2_random"}});
  role.defaults.insert({{"batch.num.messages", "100000"},
                        {"delivery.timeout.ms", "30000"},
                        {"linger.ms", "1"},
                        {"message.max.bytes", std::to_string(kafka_record_bytes_max)},
                        {"queue.buffering.max.kbytes", "65536"},
                        {"queue.buffering.max.messages", "500000"}});
  auto client = KafkaClient::create(settings, role);
  TEAMSKILL_TRY(client);
  return Producer(std::move(*client));
}

Status Producer::send(rd_kafka_topic_t* topic, std::span<rd_kafka_message_t> records, Values values,
                      std::int32_t partition) {
  // A full queue empties within the delivery timeout, one way or the other.
  const int flags = RD_KAFKA_MSG_F_BLOCK | (values == Values::copied ? RD_KAFKA_MSG_F_COPY : 0);
  const int count = static_cast<int>(records.size());
  const bool queued =
      count == 0 || rd_kafka_produce_batch(topic, partition, flags, records.data(), count) == count;
  // Going on after a failure would wait out that timeout again for every queueful.
  if (auto earlier = client_.failed_delivery()) return *earlier;
  if (queued) return {};
  const auto refused = std::ranges::find_if(
      records, [](const auto& record) { return record.err != RD_KAFKA_RESP_ERR_NO_ERROR; });
  return client_.failure(fmt::format("write to the topic {}", rd_kafka_topic_name(topic)),
                         refused == records.end() ? RD_KAFKA_RESP_ERR__FAIL : refused->err);
}

Status Producer::flush(KafkaTimeout timeout) {
  const rd_kafka_resp_err_t code = rd_kafka_flush(client_.get(), timeout.count());
  if (auto failure = client_.failed_delivery()) {
    return *failure;
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client_.failure("deliver records", code);
  }
  return {};
}

}  // namespace teamskill
