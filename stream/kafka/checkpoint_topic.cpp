#include "stream/kafka/checkpoint_topic.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <random>

#include "stream/kafka/as_attempt.h"
#include "stream/kafka/partition_reader.h"
#include "stream/kafka/producer.h"

namespace teamskill {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckpointId, entry, seq, revision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OffsetRange, first, end)

namespace {

constexpr std::int32_t index_partition = 0;
constexpr std::int32_t chunk_partition = 1;
constexpr int index_format = 1;
constexpr KafkaTimeout flush_timeout{30'000};

struct IndexRecord {
  int format = index_format;
  CheckpointId id{};
  std::string upload{};  // Empty in a record that removes the checkpoint.
  std::uint64_t chunks = 0;
  OffsetRange offsets{};  // The chunks lie within these, perhaps among another upload's.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IndexRecord, format, id, upload, chunks, offsets)

struct Listed {
  IndexRecord record;
  std::int64_t offset = 0;
};
using Index = std::map<CheckpointId, Listed>;

std::string chunk_key(const std::string& upload, std::uint64_t number) {
  return fmt::format("{}/{}", upload, number);
}

// A producer with its topic. It is not transactional: the index record is the commit.
class Appender {
 public:
  static Attempt<Appender> open(const KafkaSettings& settings, const std::string& topic) {
    // Chunks leave as they fill requests. Any that were due by the clock would make librdkafka
    // spin.
    auto producer = Producer::create(
        settings, {.fixed = {{"batch.size", std::to_string(stored_record_bytes_max)},
                             {"linger.ms", "1000"},
                             {"queue.buffering.max.kbytes", "4096"}}});
    if (!producer) {
      return lasting_fault(producer.error().message);
    }
    Appender appender(std::move(*producer), topic);
    TEAMSKILL_TRY(as_attempt(topic_shape(appender.producer_.client(), topic)));
    return appender;
  }

  Attempt<> add(std::int32_t partition, std::string_view key, std::string_view value) {
    rd_kafka_message_t record = outgoing_record(key, value);
    return as_attempt(
        producer_.send(topic_.get(), {&record, 1}, Producer::Values::copied, partition));
  }
  Attempt<> flush() { return as_attempt(producer_.flush(flush_timeout)); }

  Attempt<> publish(const IndexRecord& record) {
    TEAMSKILL_TRY(add(index_partition, {}, nlohmann::json(record).dump()));
    return flush();
  }

 private:
  Appender(Producer producer, const std::string& topic)
      : producer_(std::move(producer)), topic_(producer_.client().topic(topic)) {}

  Producer producer_;
  Owned<rd_kafka_topic_t> topic_;
};

class Upload final : public ChunkWriter {
 public:
  Upload(Appender appender, const KafkaClient& admin, const std::string& topic, IndexRecord record)
      : appender_(std::move(appender)), admin_(admin), topic_(topic), record_(std::move(record)) {}

  Attempt<> add(std::string_view chunk) override {
    return appender_.add(chunk_partition, chunk_key(record_.upload, record_.chunks++), chunk);
  }

  Attempt<> finish() override {
    TEAMSKILL_TRY(appender_.flush());
    const auto held = as_attempt(offset_range(admin_, topic_, chunk_partition));
    TEAMSKILL_TRY(held);
    if (held->first > record_.offsets.first) {
      return passing_fault(fmt::format("{} was cut while a checkpoint was written to it", topic_));
    }
    record_.offsets.end = held->end;
    return appender_.publish(record_);
  }

 private:
  Appender appender_;
  const KafkaClient& admin_;
  const std::string& topic_;
  IndexRecord record_;
};

class Download final : public ChunkReader {
 public:
  Download(std::unique_ptr<LogReader> log, const std::string& topic, IndexRecord record)
      : log_(std::move(log)), topic_(topic), record_(std::move(record)) {}

  Attempt<std::optional<std::string_view>> next() override {
    if (chunks_read_ == record_.chunks) {
      return std::optional<std::string_view>();
    }
    const std::string key = chunk_key(record_.upload, chunks_read_++);
    for (;;) {
      const auto found = log_->next();
      TEAMSKILL_TRY(found);
      if (!*found || (*found)->offset >= record_.offsets.end) {
        return lasting_fault(fmt::format("{} lacks the chunk {}", topic_, key));
      }
      if ((*found)->record.key == key) {
        return std::optional((*found)->record.value);
      }
    }
  }

 private:
  std::unique_ptr<LogReader> log_;
  const std::string& topic_;
  IndexRecord record_;
  std::uint64_t chunks_read_ = 0;
};

class CheckpointTopic final : public CheckpointStore {
 public:
  CheckpointTopic(KafkaSettings settings, const KafkaClient& admin, std::string topic)
      : settings_(std::move(settings)), admin_(admin), topic_(std::move(topic)) {}

  Attempt<std::vector<CheckpointId>> list() override {
    const auto index = read_index();
    TEAMSKILL_TRY(index);
    std::vector<CheckpointId> ids;
    for (const auto& [id, listed] : *index) {
      ids.push_back(id);
    }
    return ids;
  }

  Attempt<std::unique_ptr<ChunkReader>> open(const CheckpointId& id) override {
    const auto index = read_index();
    TEAMSKILL_TRY(index);
    const auto held = as_attempt(offset_range(admin_, topic_, chunk_partition));
    TEAMSKILL_TRY(held);
    const auto found = index->find(id);
    if (found == index->end() || found->second.record.offsets.first < held->first ||
        found->second.record.offsets.end > held->end) {
      return lasting_fault(
          fmt::format("{} no longer has the checkpoint at seq {}", topic_, id.seq));
    }
    const IndexRecord& record = found->second.record;
    auto log = read_partition(settings_, topic_, chunk_partition, record.offsets);
    TEAMSKILL_TRY(log);
    return std::unique_ptr<ChunkReader>(
        std::make_unique<Download>(std::move(*log), topic_, record));
  }

  Attempt<std::unique_ptr<ChunkWriter>> create(const CheckpointId& id) override {
    const auto held = as_attempt(offset_range(admin_, topic_, chunk_partition));
    TEAMSKILL_TRY(held);
    auto appender = Appender::open(settings_, topic_);
    TEAMSKILL_TRY(appender);
    std::random_device random;
    IndexRecord record{.id = id,
                       .upload = fmt::format("{:08x}{:08x}", random(), random()),
                       .offsets = {held->end, held->end}};
    return std::unique_ptr<ChunkWriter>(
        std::make_unique<Upload>(std::move(*appender), admin_, topic_, std::move(record)));
  }

  Attempt<> remove(const CheckpointId& id) override {
    auto index = read_index();
    TEAMSKILL_TRY(index);
    const auto removed = index->extract(id);
    if (!removed) {
      return done;
    }
    auto appender = Appender::open(settings_, topic_);
    TEAMSKILL_TRY(appender);
    TEAMSKILL_TRY(appender->publish({.id = id}));

    // This also frees abandoned uploads, and whatever an earlier failure here has left.
    Listed oldest = index->empty() ? removed.mapped() : index->begin()->second;
    std::int64_t chunks_from =
        index->empty() ? oldest.record.offsets.end : oldest.record.offsets.first;
    for (const auto& [kept, listed] : *index) {
      oldest.offset = std::min(oldest.offset, listed.offset);
      chunks_from = std::min(chunks_from, listed.record.offsets.first);
    }
    TEAMSKILL_TRY(as_attempt(delete_records_before(admin_, topic_, chunk_partition, chunks_from)));
    return as_attempt(delete_records_before(admin_, topic_, index_partition, oldest.offset));
  }

 private:
  // Reads only what is new since the last call.
  Attempt<Index> read_index() {
    const std::scoped_lock lock(mutex_);
    const auto held = as_attempt(offset_range(admin_, topic_, index_partition));
    TEAMSKILL_TRY(held);
    if (index_end_ < held->first || index_end_ > held->end) {
      index_.clear();
      index_end_ = held->first;
    }
    if (index_end_ == held->end) {
      return index_;
    }
    auto log = read_partition(settings_, topic_, index_partition, {index_end_, held->end});
    TEAMSKILL_TRY(log);
    while (index_end_ < held->end) {
      const auto found = (*log)->next();
      TEAMSKILL_TRY(found);
      if (!*found) {
        break;
      }
      apply(**found);
      index_end_ = (*found)->offset + 1;
    }
    return index_;
  }

  // A record that cannot be read costs one checkpoint, which recovery can do without.
  void apply(const LogRecord& found) {
    IndexRecord record;
    try {
      nlohmann::json::parse(found.record.value).get_to(record);
    } catch (const nlohmann::json::exception&) {
      return;
    }
    if (record.format != index_format) {
      return;
    }
    if (record.upload.empty()) {
      index_.erase(record.id);
    } else {
      index_[record.id] = {record, found.offset};
    }
  }

  KafkaSettings settings_;
  const KafkaClient& admin_;
  std::string topic_;

  std::mutex mutex_;
  Index index_;
  std::int64_t index_end_ = 0;
};

}  // namespace

std::unique_ptr<CheckpointStore> make_checkpoint_topic(const KafkaSettings& settings,
                                                       const KafkaClient& admin,
                                                       std::string topic) {
  return std::make_unique<CheckpointTopic>(settings, admin, std::move(topic));
}

}  // namespace teamskill
