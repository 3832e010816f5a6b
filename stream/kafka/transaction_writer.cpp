#include "stream/kafka/transaction_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "stream/kafka/as_attempt.h"
#include "stream/kafka/cluster.h"

namespace teamskill {
namespace {

constexpr std::size_t records_per_call = 256;  // Few enough to stay in cache.
constexpr std::size_t request_framing_bytes = 1024;
constexpr std::size_t record_framing_bytes = 16;

// How many of the first records one request can carry; at least one, if there is any.
std::size_t count_fitting(std::span<const Record> records, std::size_t request_bytes) {
  std::size_t count = 0;
  for (std::size_t bytes = request_framing_bytes; count < records.size(); ++count) {
    bytes += records[count].key.size() + records[count].value.size() + record_framing_bytes;
    if (bytes > request_bytes && count > 0) {
      break;
    }
  }
  return count;
}

bool is_fencing(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__FENCED || code == RD_KAFKA_RESP_ERR_PRODUCER_FENCED ||
         code == RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH;
}

Fault fenced_fault() {
  return {Fault::Kind::fenced,
          "it was fenced: another process took over, or a commit outlasted transaction.timeout.ms"};
}

// Successful deliveries are not reported, for speed, so this is how an offset is learnt.
rd_kafka_resp_err_t note_end(rd_kafka_t* /*client*/, rd_kafka_message_t* record, void* /*writer*/) {
  if (record->_private != nullptr && record->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    static_cast<std::atomic<std::int64_t>*>(record->_private)->store(record->offset + 1);
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t note_request(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                                 std::int32_t /*broker_id*/, std::int16_t api_key,
                                 std::int16_t /*version*/, std::int32_t /*correlation*/,
                                 std::size_t /*bytes*/, void* watch) {
  static_cast<RequestWatch*>(watch)->request_sent(api_key, RequestWatch::Clock::now());
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t intercept(rd_kafka_t* client, const rd_kafka_conf_t* /*conf*/, void* watch,
                              char* /*error*/, std::size_t /*error_size*/) {
  rd_kafka_interceptor_add_on_acknowledgement(client, "teamskill", note_end, nullptr);
  return rd_kafka_interceptor_add_on_request_sent(client, "teamskill", note_request, watch);
}

}  // namespace

Attempt<std::unique_ptr<TransactionWriter>> TransactionWriter::open(const KafkaSettings& settings,
                                                                    const std::string& pool,
                                                                    const TopicLimits& limits) {
  auto writer = std::make_unique<TransactionWriter>();
  writer->pool_ = pool;
  writer->limits_ = limits;
  const std::string timeout = settings.get("transaction.timeout.ms", "30000");
  // The queue holds one round, so it need never block.
  const std::string unbounded = std::to_string(std::numeric_limits<int>::max());
  auto producer = Producer::create(
      settings, {.defaults = {{"delivery.timeout.ms", timeout},
                              {"queue.buffering.max.kbytes", unbounded},
                              {"queue.buffering.max.messages", unbounded},
                              {"retry.backoff.ms", "10"},
                              {"transaction.timeout.ms", timeout}},
                 .fixed = {{"batch.num.messages", "1000000"},
                           {"batch.size", std::to_string(limits.request_bytes)},
                           {"linger.ms", "1000"},
                           {"transactional.id", fmt::format("teamskill.{}", pool)}},
                 .customise = [&](rd_kafka_conf_t* conf) {
                   rd_kafka_conf_interceptor_add_on_new(conf, "teamskill", intercept,
                                                        &writer->requests_);
                 }});
  if (!producer) {
    return lasting_fault(producer.error().message);
  }
  const KafkaClient& client = writer->producer_.emplace(std::move(*producer)).client();

  // Looking the topics up now spares the first transaction a wait for librdkafka's own timers.
  for (std::size_t i = 0; i < topic_suffixes.size(); ++i) {
    const std::string name = topic_name(pool, static_cast<Topic>(i));
    writer->topics_[i] = client.topic(name);
    TEAMSKILL_TRY(as_attempt(topic_shape(client, name)));
  }
  if (const Owned<rd_kafka_error_t> error{
          rd_kafka_init_transactions(client.get(), request_timeout.count())}) {
    return writer->fault_of("start transactions", *error);
  }
  return writer;
}

Attempt<LogEnds> TransactionWriter::commit(const Transaction& transaction) {
  journal_end_ = 0;
  names_end_ = 0;
  if (const Owned<rd_kafka_error_t> error{rd_kafka_begin_transaction(producer_->client().get())}) {
    return fault_of("begin a transaction", *error);
  }
  TEAMSKILL_TRY(send_in_rounds(transaction));
  // librdkafka advises against a timeout here, as its state may drift. But a producer that has
  // failed is never used again, and a stall shows sooner.
  if (const Owned<rd_kafka_error_t> error{
          rd_kafka_commit_transaction(producer_->client().get(), request_timeout.count())}) {
    return fault_of("commit", *error);
  }

  const RequestWatch::Verdict verdict = requests_.transaction_ended();
  // A record that was sent twice may be acknowledged with no offset.
  if (verdict.commit_was_resent || journal_end_ <= 0) {
    return passing_fault(fmt::format("a commit of {} had to be sent again", pool_));
  }
  // Here and not before the next commit, so that what arrives meanwhile is part of that one.
  std::this_thread::sleep_for(verdict.pause);
  return LogEnds{journal_end_, names_end_};
}

// librdkafka keeps one request in flight for each partition, and spins on a core for as long as
// more records are due. So nothing is due before a flush, and each flush has one request for each.
Attempt<> TransactionWriter::send_in_rounds(const Transaction& transaction) {
  std::array<std::span<const Record>, topic_suffixes.size()> unsent;
  std::ranges::copy(transaction.records, unsent.begin());
  for (bool first_round = true;; first_round = false) {
    // One record of each topic leads, so that a single request adds them all to the transaction.
    std::array<std::size_t, topic_suffixes.size()> queued{};
    for (std::size_t i = 0; first_round && i < unsent.size(); ++i) {
      queued[i] = std::min<std::size_t>(unsent[i].size(), 1);
      TEAMSKILL_TRY(send(static_cast<Topic>(i), unsent[i].first(queued[i]), unsent[i].size() == 1));
    }
    for (std::size_t i = 0; i < unsent.size(); ++i) {
      const std::size_t count = count_fitting(unsent[i], limits_.request_bytes);
      TEAMSKILL_TRY(send(static_cast<Topic>(i), unsent[i].first(count).subspan(queued[i]),
                         count == unsent[i].size()));
      unsent[i] = unsent[i].subspan(count);
    }
    if (std::ranges::all_of(unsent, &std::span<const Record>::empty)) {
      return done;  // The commit flushes the last round.
    }
    if (const Status flushed = producer_->flush(request_timeout); !flushed) {
      return fault_of(flushed.error());
    }
  }
}

Attempt<> TransactionWriter::send(Topic topic, std::span<const Record> records, bool ends_topic) {
  const auto index = static_cast<std::size_t>(topic);
  const std::int32_t partition = limits_.partitions[index] == 1 ? 0 : RD_KAFKA_PARTITION_UA;
  while (!records.empty()) {
    outgoing_.clear();
    for (const Record& record : records.first(std::min(records.size(), records_per_call))) {
      __builtin_prefetch(record.key.data());  // librdkafka copies it.
      outgoing_.push_back(
          outgoing_record(record.key, record.value.empty() ? std::string_view() : record.value));
    }
    records = records.subspan(outgoing_.size());
    if (ends_topic && records.empty() && (topic == Topic::journal || topic == Topic::names)) {
      outgoing_.back()._private = topic == Topic::journal ? &journal_end_ : &names_end_;
    }
    if (const Status sent =
            producer_->send(topics_[index].get(), outgoing_, Producer::Values::borrowed, partition);
        !sent) {
      return fault_of(sent.error());
    }
  }
  return done;
}

Fault TransactionWriter::fault_of(std::string_view action, const rd_kafka_error_t& error) const {
  const rd_kafka_resp_err_t code = rd_kafka_error_code(&error);
  if (is_fencing(code)) return fenced_fault();
  return fault_of(producer_->client().failure(action, code, rd_kafka_error_string(&error)));
}

Fault TransactionWriter::fault_of(const Error& error) const {
  ErrorText unused{};
  const rd_kafka_resp_err_t fatal =
      rd_kafka_fatal_error(producer_->client().get(), unused.data(), unused.size());
  return is_fencing(fatal) ? fenced_fault() : passing_fault(error.message);
}

}  // namespace teamskill
