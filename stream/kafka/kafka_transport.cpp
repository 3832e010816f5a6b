#include "stream/kafka/kafka_transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "stream/kafka/as_attempt.h"
#include "stream/kafka/checkpoint_topic.h"
#include "stream/kafka/input_reader.h"
#include "stream/kafka/partition_reader.h"
#include "stream/kafka/pool_topics.h"
#include "stream/kafka/transaction_writer.h"

namespace teamskill {
namespace {

constexpr std::chrono::milliseconds marker_poll_interval{5};

class KafkaTransport final : public Transport {
 public:
  KafkaTransport(std::shared_ptr<PoolGroup> group, std::string pool)
      : group_(std::move(group)),
        pool_(std::move(pool)),
        checkpoints_(make_checkpoint_topic(settings(), admin(), checkpoints_topic(pool_))) {}

  std::string group() const override { return group_->name(); }
  std::size_t record_bytes_max() const override { return limits().record_bytes_max; }

  Attempt<> prepare() override {
    const auto found = prepare_topics(admin(), settings(), pool_);
    if (!found) {
      // Later on, a refusal may just be a broker that is starting.
      const bool never_admitted = record_bytes_max() == 0 && admin().was_refused();
      return never_admitted ? lasting_fault(found.error().message) : found.error();
    }
    {
      const std::scoped_lock lock(mutex_);
      limits_ = *found;
    }
    group_->offer(pool_);
    return done;
  }

  Attempt<std::vector<Extent>> input_extents() override {
    const auto shape = as_attempt(input_shape(admin(), pool_));
    TEAMSKILL_TRY(shape);
    std::vector<Extent> extents;
    for (std::int32_t partition = 0; partition < shape->partitions; ++partition) {
      const auto range = as_attempt(offset_range(admin(), pool_, partition));
      TEAMSKILL_TRY(range);
      extents.push_back({partition, range->first, range->end});
    }
    return extents;
  }

  Attempt<> seek_input(std::span<const Place> positions) override {
    input_.reset();
    const auto extents = input_extents();
    TEAMSKILL_TRY(extents);
    std::vector<Place> starts;
    for (const Extent& extent : *extents) {
      const auto saved = std::ranges::find(positions, extent.partition, &Place::partition);
      starts.push_back(saved == positions.end() ? Place{extent.partition, extent.first} : *saved);
    }
    auto input = InputReader::open(settings(), pool_, starts, arrival_);
    TEAMSKILL_TRY(input);
    input_ = std::move(*input);
    group_->report(pool_, positions);
    return done;
  }

  Attempt<> read_input(Batch& batch) override {
    TEAMSKILL_CHECK(input_ != nullptr);
    return input_->read(batch);
  }
  void wait_for_input(std::chrono::milliseconds timeout) override { arrival_.wait(timeout); }
  std::uint64_t unread_input() override { return input_ ? input_->unread() : 0; }
  std::vector<Place> input_reached() override {
    return input_ ? input_->reached() : std::vector<Place>();
  }
  void wake() override { arrival_.raise(); }

  Attempt<> fence() override {
    writer_.reset();
    TEAMSKILL_TRY(group_->confirm_owner(pool_));
    auto writer = TransactionWriter::open(settings(), pool_, limits());
    TEAMSKILL_TRY(writer);
    writer_ = std::move(*writer);
    return done;
  }

  Attempt<std::int64_t> commit(const Transaction& transaction) override {
    TEAMSKILL_CHECK(writer_ != nullptr);
    const auto ends = writer_->commit(transaction);
    if (!ends) {
      writer_.reset();  // It may still point at the caller's bytes.
      return ends.error();
    }
    group_->report(pool_, transaction.positions);
    const std::scoped_lock lock(mutex_);
    committed_ = {ends->journal, std::max(ends->names, committed_.names)};
    return ends->journal;
  }

  void release() override {
    input_.reset();
    writer_.reset();
  }

  Attempt<std::unique_ptr<LogReader>> open_log(Topic topic, std::int64_t offset) override {
    const std::string name = topic_name(pool_, topic);
    auto range = settled_range(name, std::max(offset, committed_end(topic)));
    TEAMSKILL_TRY(range);
    range->first = std::max(range->first, offset);
    return read_partition(settings(), name, 0, *range);
  }

  Attempt<> trim_journal(std::int64_t offset) override {
    return as_attempt(delete_records_before(admin(), topic_name(pool_, Topic::journal), 0, offset));
  }

  CheckpointStore* shared_checkpoints() override { return checkpoints_.get(); }

 private:
  const KafkaSettings& settings() const { return group_->settings(); }
  const KafkaClient& admin() const { return group_->admin(); }

  TopicLimits limits() const {
    const std::scoped_lock lock(mutex_);
    return limits_;
  }

  std::int64_t committed_end(Topic topic) const {
    const std::scoped_lock lock(mutex_);
    return topic == Topic::journal ? committed_.journal : committed_.names;
  }

  // A commit returns before its markers are written, and until then readers stop short of it.
  Attempt<OffsetRange> settled_range(const std::string& log, std::int64_t known_end) const {
    const auto deadline = std::chrono::steady_clock::now() + request_timeout;
    for (;;) {
      auto range = as_attempt(offset_range(admin(), log, 0));
      if (!range || range->end >= known_end) {
        return range;
      }
      if (std::chrono::steady_clock::now() >= deadline) {
        return passing_fault(fmt::format(
            "the topic {} ends at offset {}, before {}, which this pool has reached: if the topic "
            "was made anew, or this is another cluster, start with an empty --state folder",
            log, range->end, known_end));
      }
      std::this_thread::sleep_for(marker_poll_interval);
    }
  }

  std::shared_ptr<PoolGroup> group_;
  std::string pool_;
  std::unique_ptr<CheckpointStore> checkpoints_;
  Signal arrival_;
  std::unique_ptr<InputReader> input_;
  std::unique_ptr<TransactionWriter> writer_;

  mutable std::mutex mutex_;
  TopicLimits limits_;
  LogEnds committed_;
};

}  // namespace

std::unique_ptr<Transport> make_kafka_transport(std::shared_ptr<PoolGroup> group,
                                                std::string topic) {
  return std::make_unique<KafkaTransport>(std::move(group), std::move(topic));
}

}  // namespace teamskill
