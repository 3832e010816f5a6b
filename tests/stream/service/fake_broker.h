// One pool's topics in memory, with Kafka's transactions, fencing, markers and compaction.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stream/storage/transport.h"
#include "tests/stream/service/faulty_disk.h"

namespace teamskill {

class FakeBroker {
 public:
  struct Message {
    std::int64_t offset = 0;
    std::string key;
    std::string value;
  };

  explicit FakeBroker(std::size_t partitions = 1) : input_(partitions) {}

  void produce(std::string event, std::size_t partition = 0);
  // Retention: the partition's offsets before this one are gone.
  void expire_input(std::size_t partition, std::int64_t first);
  void compact(Topic topic);
  // A commit whose answer was lost may still take effect, until somebody fences.
  void deliver_late_commit();

  const std::vector<Message>& messages(Topic topic) const;
  // What compaction would leave.
  std::map<std::string, std::string> latest(Topic topic) const;
  FaultyDisk& checkpoint_disk() { return *checkpoint_disk_; }
  std::uint64_t fences() const { return epoch_; }

  // `mischief` must outlive it.
  std::unique_ptr<Transport> connect(Mischief& mischief, std::string group = "raters");

  bool away = false;
  std::size_t record_bytes_max = 1 << 20;
  std::size_t events_per_read_max = batch_events_max;

 private:
  class Connection;
  class Reader;

  struct Log {
    std::vector<Message> messages;
    std::int64_t end = 0;
  };
  struct Partition {
    std::deque<std::pair<TimeMs, std::string>> events;
    std::int64_t first = 0;
  };
  using Commit = std::array<std::vector<Message>, topic_suffixes.size()>;

  Log& log(Topic topic) { return logs_[static_cast<std::size_t>(topic)]; }
  void apply(Commit commit);

  std::vector<Partition> input_;
  TimeMs arrival_ = 1'800'000'000'000;
  std::array<Log, topic_suffixes.size()> logs_;
  std::uint64_t epoch_ = 0;
  std::optional<Commit> late_;
  Mischief calm_;
  std::shared_ptr<FaultyDisk> checkpoint_disk_ = std::make_shared<FaultyDisk>(calm_);
};

}  // namespace teamskill
