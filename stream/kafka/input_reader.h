#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "stream/kafka/client.h"
#include "stream/service/signal.h"
#include "stream/storage/transport.h"

namespace teamskill {

// Merges the partitions of an input topic: next comes the record with the least (timestamp,
// partition). It waits for a partition only while that is known to have unread records.
// One thread at a time may use it.
class InputReader {
 public:
  // `starts` has an offset for each partition there is, in order. Later partitions are read from
  // their beginning. `arrival` is raised whenever `read` may have more to give.
  static Attempt<std::unique_ptr<InputReader>> open(const KafkaSettings& settings,
                                                    const std::string& topic,
                                                    std::span<const Place> starts, Signal& arrival);
  InputReader(KafkaClient consumer, std::string topic, std::span<const Place> starts,
              Signal& arrival);
  ~InputReader();

  // Never waits. The batch gets its own copy of the bytes. After a fault the reader is of no use.
  Attempt<> read(Batch& batch);
  // The next offset of each partition, which is past any markers and aborted records at its end.
  std::vector<Place> reached() const;
  std::uint64_t unread() const;

 private:
  struct Lane;

  void add_lane(Place start);
  Attempt<> heed_watcher();
  Attempt<> refill(Lane& lane);
  bool is_behind(const Lane& lane) const;
  std::int64_t known_end(const Lane& lane) const;
  void watch();

  KafkaClient consumer_;
  std::string topic_;
  Signal& arrival_;
  std::vector<std::unique_ptr<Lane>> lanes_;  // By partition.
  std::vector<std::pair<TimeMs, std::int32_t>> heads_;

  // librdkafka retries in silence, so a thread asks after the broker and after new partitions.
  std::mutex watched_mutex_;
  int watched_partitions_ = 0;
  std::optional<Fault> watched_fault_;
  Signal closing_;
  std::thread watcher_;
};

}  // namespace teamskill
