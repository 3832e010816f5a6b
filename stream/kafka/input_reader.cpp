#include "stream/kafka/input_reader.h"

#include <algorithm>
#include <functional>

#include "stream/kafka/consumer.h"
#include "stream/kafka/pool_topics.h"

namespace teamskill {
namespace {

constexpr std::chrono::seconds watch_interval{2};
// Each partition has its own queue, so that one far ahead in time stops being fetched. They share
// this much, within these bounds for each.
constexpr std::size_t queued_kib = 64 << 10;
constexpr std::size_t lane_queued_kib_min = 1 << 10;
constexpr std::size_t lane_queued_kib_max = 16 << 10;

// Copies events into a batch. That costs less than pinning librdkafka's fetch buffers for as long
// as the batch lives, and adds the padding that the parser needs anyway.
class EventCopier {
 public:
  explicit EventCopier(Batch& batch) : batch_(batch) {
    if (std::any_cast<std::vector<char>>(&batch.source_state) == nullptr) {
      batch.source_state = std::vector<char>();
    }
    bytes_ = std::any_cast<std::vector<char>>(&batch.source_state);
    bytes_->clear();
  }

  bool full() const {
    return batch_.events.size() >= batch_events_max || bytes_->size() >= batch_bytes_max;
  }

  void add(const rd_kafka_message_t& record, TimeMs arrival) {
    const std::string_view value = value_of(record);
    bytes_->insert(bytes_->end(), value.begin(), value.end());
    batch_.events.push_back({value, {record.partition, record.offset}, arrival});
  }

  // Points the events at their copies, which will move no more.
  void finish() {
    bytes_->resize(bytes_->size() + event_padding_bytes);
    const char* copy = bytes_->data();
    for (RawEvent& event : batch_.events) {
      event.bytes = {copy, event.bytes.size()};
      copy += event.bytes.size();
    }
    batch_.events_padded = true;
  }

 private:
  Batch& batch_;
  std::vector<char>* bytes_;
};

TimeMs timestamp_of(const rd_kafka_message_t& record) {
  const std::int64_t timestamp = rd_kafka_message_timestamp(&record, nullptr);
  return timestamp < 0 ? no_time : timestamp;
}

}  // namespace

struct InputReader::Lane {
  Lane(const KafkaClient& consumer, const std::string& topic, Place start, Signal& arrival)
      : queue(consumer, topic, [&arrival] { arrival.raise(); }), next(start) {
    queue.add(start.partition, start.offset);
  }

  bool has_record() const { return head < messages.size(); }

  RecordQueue queue;
  std::vector<KafkaMessage> messages;  // After `refill`, the one at `head` is a record.
  std::size_t head = 0;
  Place next;
  bool at_end = false;  // The broker has said so, and no record has come since.
};

Attempt<std::unique_ptr<InputReader>> InputReader::open(const KafkaSettings& settings,
                                                        const std::string& topic,
                                                        std::span<const Place> starts,
                                                        Signal& arrival) {
  const std::size_t lane_kib = std::clamp(queued_kib / std::max<std::size_t>(starts.size(), 1),
                                          lane_queued_kib_min, lane_queued_kib_max);
  // Left alone, the size of a whole fetch would shrink to that of one queue.
  auto consumer =
      create_consumer(settings, {{"fetch.max.bytes", std::to_string(queued_kib << 10)},
                                 {"queued.max.messages.kbytes", std::to_string(lane_kib)}});
  if (!consumer) {
    return lasting_fault(consumer.error().message);
  }
  return std::make_unique<InputReader>(std::move(*consumer), topic, starts, arrival);
}

InputReader::InputReader(KafkaClient consumer, std::string topic, std::span<const Place> starts,
                         Signal& arrival)
    : consumer_(std::move(consumer)), topic_(std::move(topic)), arrival_(arrival) {
  for (const Place start : starts) {
    add_lane(start);
  }
  watcher_ = std::thread([this] { watch(); });
}

InputReader::~InputReader() {
  closing_.raise();
  watcher_.join();
}

void InputReader::add_lane(Place start) {
  TEAMSKILL_CHECK(static_cast<std::size_t>(start.partition) == lanes_.size());
  lanes_.push_back(std::make_unique<Lane>(consumer_, topic_, start, arrival_));
}

void InputReader::watch() {
  while (!closing_.wait(watch_interval)) {
    const auto shape = input_shape(consumer_, topic_);
    const std::scoped_lock lock(watched_mutex_);
    if (!shape) {
      watched_fault_ = passing_fault(shape.error().message);
      arrival_.raise();
      return;
    }
    if (std::exchange(watched_partitions_, shape->partitions) != shape->partitions) {
      arrival_.raise();
    }
  }
}

Attempt<> InputReader::heed_watcher() {
  const std::scoped_lock lock(watched_mutex_);
  if (watched_fault_) {
    return *watched_fault_;
  }
  // From offset 0, so that a record that has already expired shows as a gap.
  for (auto partition = static_cast<int>(lanes_.size()); partition < watched_partitions_;
       ++partition) {
    add_lane({partition, 0});
  }
  return done;
}

Attempt<> InputReader::refill(Lane& lane) {
  for (;; ++lane.head) {
    if (!lane.has_record()) {
      lane.messages.clear();
      lane.head = 0;
      lane.queue.take(lane.messages);
      if (!lane.has_record()) {
        return done;
      }
    }
    const rd_kafka_message_t& message = *lane.messages[lane.head];
    if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      lane.at_end = false;
      return done;
    }
    if (!is_partition_end(message)) {
      return passing_fault(read_failure(consumer_, topic_, message).message);
    }
    lane.at_end = true;
    lane.next.offset = std::max(lane.next.offset, message.offset);
  }
}

// The high watermark of the latest fetch; negative before the first.
std::int64_t InputReader::known_end(const Lane& lane) const {
  std::int64_t first = 0;
  std::int64_t end = -1;
  rd_kafka_get_watermark_offsets(consumer_.get(), topic_.c_str(), lane.next.partition, &first,
                                 &end);
  return end;
}

// The watermark alone would never be reached where a partition ends in markers, aborted or
// compacted records, or an open transaction. The broker's word alone comes a whole fetch late.
bool InputReader::is_behind(const Lane& lane) const {
  if (lane.has_record() || lane.at_end) {
    return false;
  }
  const std::int64_t end = known_end(lane);
  return end < 0 || lane.next.offset < end;
}

Attempt<> InputReader::read(Batch& batch) {
  TEAMSKILL_CHECK(batch.events.empty());
  TEAMSKILL_TRY(heed_watcher());
  heads_.clear();
  bool waiting = false;
  const auto enter = [&](Lane& lane) -> Attempt<> {
    TEAMSKILL_TRY(refill(lane));
    if (lane.has_record()) {
      heads_.emplace_back(timestamp_of(*lane.messages[lane.head]), lane.next.partition);
      std::ranges::push_heap(heads_, std::greater());
    } else if (is_behind(lane)) {
      waiting = true;
    }
    return done;
  };
  for (const auto& lane : lanes_) {
    TEAMSKILL_TRY(enter(*lane));
  }

  EventCopier copier(batch);
  while (!waiting && !heads_.empty() && !copier.full()) {
    std::ranges::pop_heap(heads_, std::greater());
    const auto [timestamp, partition] = heads_.back();
    heads_.pop_back();
    Lane& lane = *lanes_[partition];
    const KafkaMessage record = std::move(lane.messages[lane.head++]);
    copier.add(*record, timestamp);
    lane.next.offset = record->offset + 1;
    // A failure stays at the head of its lane, and the next call meets it with an empty batch.
    waiting = !enter(lane) || waiting;
  }
  copier.finish();
  if (!batch.events.empty() && (waiting || !heads_.empty())) {
    arrival_.raise();
  }
  return done;
}

std::vector<Place> InputReader::reached() const {
  std::vector<Place> places;
  places.reserve(lanes_.size());
  for (const auto& lane : lanes_) {
    places.push_back(lane->next);
  }
  return places;
}

std::uint64_t InputReader::unread() const {
  std::uint64_t count = 0;
  for (const auto& lane : lanes_) {
    count += std::max<std::int64_t>(known_end(*lane) - lane->next.offset, 0);
  }
  return count;
}

}  // namespace teamskill
