#include "stream/load/kafka_target.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <semaphore>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "stream/batch.h"
#include "stream/kafka/cluster.h"
#include "stream/kafka/consumer.h"
#include "stream/kafka/producer.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;

using Offsets = std::vector<std::int64_t>;  // By partition.

// Empty if the topic does not exist.
Result<Offsets> end_offsets(const KafkaClient& consumer, const std::string& topic) {
  const Result<TopicShape> shape = topic_shape(consumer, topic);
  TEAMSKILL_TRY(shape);
  Offsets ends;
  for (int partition = 0; partition < shape->partitions; ++partition) {
    const Result<OffsetRange> range = offset_range(consumer, topic, partition);
    TEAMSKILL_TRY(range);
    ends.push_back(range->end);
  }
  return ends;
}

// A service that is starting beside the replay makes its topics in a moment.
Result<Offsets> await_topic(const KafkaClient& consumer, const std::string& topic,
                            std::chrono::milliseconds patience) {
  const auto deadline = ReplayClock::now() + patience;
  while (true) {
    Result<Offsets> ends = end_offsets(consumer, topic);
    if (ends && !ends->empty()) return ends;
    if (ReplayClock::now() >= deadline) {
      TEAMSKILL_TRY(ends);
      return Error{
          fmt::format("the topic {} does not exist, so nothing is rating: start `teamskill "
                      "serve` first, or only send with --no-wait",
                      topic)};
    }
    std::this_thread::sleep_for(200ms);
  }
}

// A void or a correction repeats a match's key without rating it again.
bool is_amendment(const rd_kafka_message_t& record) {
  return value_of(record).starts_with(R"({"amendment":)");
}

// Some partitions of one topic, whose records are all answers of one kind.
class AnswerFeed {
 public:
  AnswerFeed(const KafkaClient& consumer, std::string topic, ReplayAnswer::Kind kind)
      : consumer_(consumer), topic_(std::move(topic)), queue_(consumer, topic_), kind_(kind) {}

  // Reads a partition from `first`, and counts it as caught up at `last` or at its end.
  void add(std::int64_t first, std::int64_t last) {
    queue_.add(static_cast<std::int32_t>(goals_.size()), first);
    goals_.emplace_back(last);
  }
  bool caught_up() const {
    return std::ranges::none_of(goals_, [](const auto& goal) { return goal.has_value(); });
  }

  // Returns how many messages came.
  Result<std::size_t> pass_on(ReplayLedger& ledger, KafkaTimeout timeout) {
    messages_.clear();
    answers_.clear();
    queue_.take(messages_, timeout);
    const ReplayClock::time_point now = ReplayClock::now();
    for (const KafkaMessage& message : messages_) {
      const bool at_end = is_partition_end(*message);
      if (!at_end && message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        return consumer_.failure("read the topic " + topic_, message->err);
      }
      std::optional<std::int64_t>& goal = goals_[static_cast<std::size_t>(message->partition)];
      if (goal && (at_end || message->offset >= *goal)) goal.reset();
      // Past its goal, a look into the past has reached this replay's own records.
      if (at_end || (kind_ == ReplayAnswer::Kind::duplicate && !goal) || is_amendment(*message))
        continue;
      answers_.push_back({kind_, key_of(*message)});
    }
    if (!answers_.empty()) ledger.answered(answers_, now);
    return messages_.size();
  }

 private:
  const KafkaClient& consumer_;
  std::string topic_;
  RecordQueue queue_;
  ReplayAnswer::Kind kind_;
  std::vector<std::optional<std::int64_t>> goals_;  // By partition; empty once it is reached.
  std::vector<KafkaMessage> messages_;
  std::vector<ReplayAnswer> answers_;
};

// Follows the output topics from their present ends, on a thread of its own.
class Listener {
 public:
  Listener(KafkaClient consumer, const KafkaTargetOptions& options, ReplayLedger& ledger)
      : options_(options),
        ledger_(ledger),
        consumer_(std::move(consumer)),
        rated_(consumer_, rated_topic(), ReplayAnswer::Kind::rated) {}

  Status start() {
    Result<Offsets> rated_ends = await_topic(consumer_, rated_topic(), options_.patience);
    TEAMSKILL_TRY(rated_ends);
    rated_starts_ = std::move(*rated_ends);
    for (const std::int64_t end : rated_starts_) rated_.add(end, end);
    // Waiting for the first fetch keeps the cost of connecting out of the first latencies.
    TEAMSKILL_TRY(catch_up(rated_));
    TEAMSKILL_TRY(follow_rejections());
    thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
    return {};
  }

  Status status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // A pool answers nothing to a match that it had before this replay. Its old record is the proof.
  Status find_earlier_ratings(const KafkaSettings& settings) {
    const Result<KafkaClient> consumer = create_consumer(settings);
    TEAMSKILL_TRY(consumer);
    AnswerFeed past(*consumer, rated_topic(), ReplayAnswer::Kind::duplicate);
    for (const std::int64_t start : rated_starts_) past.add(RD_KAFKA_OFFSET_BEGINNING, start);
    return catch_up(past);
  }
  bool has_past() const {
    return std::ranges::any_of(rated_starts_, [](std::int64_t start) { return start > 0; });
  }

 private:
  std::string rated_topic() const { return options_.topic + ".rated"; }

  Status follow_rejections() {
    const std::string topic = options_.topic + ".rejected";
    const Result<Offsets> ends = end_offsets(consumer_, topic);
    TEAMSKILL_TRY(ends);
    if (ends->empty()) return {};
    AnswerFeed& feed = rejected_.emplace(consumer_, topic, ReplayAnswer::Kind::rejected);
    for (const std::int64_t end : *ends) feed.add(end, end);
    return {};
  }

  Status catch_up(AnswerFeed& feed) {
    while (!feed.caught_up()) {
      const Result<std::size_t> taken = feed.pass_on(ledger_, request_timeout);
      TEAMSKILL_TRY(taken);
      if (*taken == 0) {
        return consumer_.failure("read the topic " + rated_topic(), RD_KAFKA_RESP_ERR__TIMED_OUT);
      }
    }
    return {};
  }

  void listen(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      Result<std::size_t> taken = rated_.pass_on(ledger_, 20ms);
      if (taken && rejected_) taken = rejected_->pass_on(ledger_, {});
      if (!taken) {
        const std::scoped_lock lock(mutex_);
        status_ = taken.error();
        return;
      }
    }
  }

  const KafkaTargetOptions& options_;
  ReplayLedger& ledger_;
  KafkaClient consumer_;
  AnswerFeed rated_;
  std::optional<AnswerFeed> rejected_;
  Offsets rated_starts_;
  mutable std::mutex mutex_;
  Status status_;
  std::jthread thread_;
};

// librdkafka sends nothing until it has a producer id, and may wait half a second before asking for
// one. That must be over before the schedule starts, or it would count as the service's latency.
class ProducerIdWatch {
 public:
  void attach(rd_kafka_conf_t* conf) {
    rd_kafka_conf_interceptor_add_on_new(conf, "teamskill", intercept, this);
  }
  // If none comes, sending reports the cause.
  void await() { std::ignore = answers_.try_acquire_for(request_timeout); }

 private:
  static constexpr std::int16_t init_producer_id_api = 22;

  static rd_kafka_resp_err_t intercept(rd_kafka_t* client, const rd_kafka_conf_t* /*conf*/,
                                       void* watch, char* /*error*/, std::size_t /*error_size*/) {
    return rd_kafka_interceptor_add_on_response_received(client, "teamskill", note, watch);
  }
  static rd_kafka_resp_err_t note(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                                  std::int32_t /*broker_id*/, std::int16_t api,
                                  std::int16_t /*version*/, std::int32_t /*correlation*/,
                                  std::size_t /*bytes*/, std::int64_t /*round_trip*/,
                                  rd_kafka_resp_err_t /*error*/, void* watch) {
    if (api == init_producer_id_api) static_cast<ProducerIdWatch*>(watch)->answers_.release();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  std::counting_semaphore<> answers_{0};
};

class KafkaTarget final : public ReplayTarget {
 public:
  KafkaTarget(KafkaSettings settings, KafkaTargetOptions options, Producer producer,
              std::shared_ptr<ProducerIdWatch> id_watch, ReplayLedger& ledger)
      : settings_(std::move(settings)),
        options_(std::move(options)),
        ledger_(ledger),
        id_watch_(std::move(id_watch)),
        producer_(std::move(producer)),
        topic_(producer_.client().topic(options_.topic)) {}

  Status listen() {
    Result<KafkaClient> consumer = create_consumer(settings_);
    TEAMSKILL_TRY(consumer);
    return listener_.emplace(std::move(*consumer), options_, ledger_).start();
  }

  Status send(std::span<const ReplayParcel> parcels) override {
    records_.clear();
    for (const ReplayParcel& parcel : parcels)
      records_.push_back(outgoing_record(parcel.id, parcel.bytes));
    TEAMSKILL_TRY(producer_.send(topic_.get(), records_, Producer::Values::copied));
    return listener_ ? listener_->status() : Status();
  }

  // No limit is needed: every record is delivered or fails within `delivery.timeout.ms`.
  Status flush() override { return producer_.flush(KafkaTimeout(-1)); }

  Status drain() override {
    TEAMSKILL_TRY(flush());
    ledger_.delivered(ReplayClock::now());
    return listener_ ? await_answers(*listener_) : Status();
  }

 private:
  Status await_answers(Listener& listener) {
    constexpr auto check_interval = 500ms;
    std::uint64_t waiting = ledger_.totals().waiting;
    auto last_answer = ReplayClock::now();
    while (!ledger_.await_answers(check_interval)) {
      TEAMSKILL_TRY(listener.status());
      const std::uint64_t before = std::exchange(waiting, ledger_.totals().waiting);
      if (waiting < before) {
        last_answer = ReplayClock::now();
      } else if (listener.has_past() && !std::exchange(searched_past_, true)) {
        TEAMSKILL_TRY(listener.find_earlier_ratings(settings_));
      } else if (ReplayClock::now() - last_answer >= options_.patience) {
        return {};
      }
    }
    // A repeat of the last matches would come just after them.
    std::this_thread::sleep_for(check_interval);
    return listener.status();
  }

  KafkaSettings settings_;
  KafkaTargetOptions options_;
  ReplayLedger& ledger_;
  std::shared_ptr<ProducerIdWatch> id_watch_;  // The producer's threads call it.
  Producer producer_;
  Owned<rd_kafka_topic_t> topic_;
  std::vector<rd_kafka_message_t> records_;
  std::optional<Listener> listener_;
  bool searched_past_ = false;
};

}  // namespace

Result<std::unique_ptr<ReplayTarget>> open_kafka_target(const KafkaSettings& settings,
                                                        const KafkaTargetOptions& options,
                                                        ReplayLedger& ledger) {
  const auto id_watch = std::make_shared<ProducerIdWatch>();
  // librdkafka spins while records are past their linger and a request is in flight. So the linger
  // is long: flat out batches leave because they are full, and at a pace because they are flushed.
  Result<Producer> producer = Producer::create(
      settings, {.defaults = {{"linger.ms", "100"}},
                 .customise = [&](rd_kafka_conf_t* conf) { id_watch->attach(conf); }});
  TEAMSKILL_TRY(producer);
  // Kafka's usual limit has no room for the largest event and its framing.
  const KafkaProperties config{{"max.message.bytes", std::to_string(2 * event_bytes_max)}};
  TEAMSKILL_TRY(
      ensure_topic(producer->client(),
                   {.name = options.topic, .partitions = options.partitions, .config = config}));
  auto target =
      std::make_unique<KafkaTarget>(settings, options, std::move(*producer), id_watch, ledger);
  if (options.wait) TEAMSKILL_TRY(target->listen());
  id_watch->await();
  return std::unique_ptr<ReplayTarget>(std::move(target));
}

}  // namespace teamskill
