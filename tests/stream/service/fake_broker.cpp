#include "tests/stream/service/fake_broker.h"

#include <algorithm>

namespace teamskill {
namespace {

Fault broker_fault() { return passing_fault("the broker does not answer"); }

}  // namespace

class FakeBroker::Reader final : public LogReader {
 public:
  Reader(FakeBroker& broker, Mischief& mischief, Topic topic, std::int64_t offset)
      : broker_(broker),
        mischief_(mischief),
        log_(broker.log(topic)),
        offset_(offset),
        end_(log_.end) {}

  std::int64_t end_at_opening() const override { return end_; }

  Attempt<std::optional<LogRecord>> next() override {
    if (broker_.away || mischief_.dead || (mischief_.dice.percent(10) && mischief_.strikes())) {
      return broker_fault();
    }
    const auto found = std::ranges::lower_bound(log_.messages, offset_, {}, &Message::offset);
    // What came after the opening may still be on its way, so topics get ahead of each other.
    const bool lags = mischief_.fault_percent > 0 && mischief_.dice.percent(20);
    if (found == log_.messages.end() || (found->offset >= end_ && lags)) {
      return std::optional<LogRecord>();
    }
    held_ = *found;
    offset_ = held_.offset + 1;
    return std::optional(LogRecord{held_.offset, {held_.key, held_.value}});
  }

 private:
  FakeBroker& broker_;
  Mischief& mischief_;
  const Log& log_;
  std::int64_t offset_;
  std::int64_t end_;
  Message held_;
};

class FakeBroker::Connection final : public Transport {
 public:
  Connection(FakeBroker& broker, Mischief& mischief, std::string group)
      : broker_(broker),
        mischief_(mischief),
        group_(std::move(group)),
        checkpoints_(make_checkpoint_files(broker.checkpoint_disk_)) {}

  std::string group() const override { return group_; }
  std::size_t record_bytes_max() const override { return broker_.record_bytes_max; }
  Attempt<> prepare() override { return reach(); }

  Attempt<std::vector<Extent>> input_extents() override {
    TEAMSKILL_TRY(reach());
    std::vector<Extent> extents;
    extents.reserve(broker_.input_.size());
    for (const Partition& partition : broker_.input_) {
      extents.push_back({static_cast<std::int32_t>(extents.size()), partition.first,
                         static_cast<std::int64_t>(partition.events.size())});
    }
    return extents;
  }

  Attempt<> seek_input(std::span<const Place> positions) override {
    TEAMSKILL_TRY(reach());
    next_.clear();
    for (const Partition& partition : broker_.input_) {
      next_.push_back({static_cast<std::int32_t>(next_.size()), partition.first});
    }
    for (const Place& place : positions)
      next_.at(static_cast<std::size_t>(place.partition)) = place;
    return done;
  }

  Attempt<> read_input(Batch& batch) override {
    TEAMSKILL_CHECK(!next_.empty());
    TEAMSKILL_TRY(reach());
    batch.events_padded = false;
    for (std::size_t left = broker_.events_per_read_max; left > 0; --left) {
      std::optional<RawEvent> earliest;
      for (const Place& place : next_) {
        const Partition& partition = broker_.input_[static_cast<std::size_t>(place.partition)];
        if (place.offset < partition.first) return passing_fault("offset out of range");
        if (place.offset == std::ssize(partition.events)) continue;
        const auto& [arrival, bytes] = partition.events[static_cast<std::size_t>(place.offset)];
        if (!earliest || arrival < earliest->arrival) earliest = RawEvent{bytes, place, arrival};
      }
      if (!earliest) break;
      batch.events.push_back(*earliest);
      ++next_[static_cast<std::size_t>(earliest->place.partition)].offset;
    }
    return done;
  }

  void wait_for_input(std::chrono::milliseconds /*timeout*/) override {}
  std::vector<Place> input_reached() override { return next_; }
  std::uint64_t unread_input() override { return 0; }
  void wake() override {}

  Attempt<> fence() override {
    mischief_.meanwhile(false);
    TEAMSKILL_TRY(reach());
    if (mischief_.dice.percent(50)) broker_.deliver_late_commit();
    broker_.late_.reset();
    epoch_ = ++broker_.epoch_;
    return reach();
  }

  Attempt<std::int64_t> commit(const Transaction& transaction) override {
    TEAMSKILL_CHECK(epoch_.has_value());
    mischief_.meanwhile(true);
    const std::uint64_t epoch = *std::exchange(epoch_, std::nullopt);
    TEAMSKILL_TRY(reach());
    if (epoch != broker_.epoch_) return Fault{Fault::Kind::fenced, "another process has the pool"};

    Commit& commit = broker_.late_.emplace();
    for (std::size_t topic = 0; topic < commit.size(); ++topic) {
      for (const Record& record : transaction.records[topic]) {
        TEAMSKILL_CHECK(record.key.size() + record.value.size() <=
                        std::max(broker_.record_bytes_max, stored_record_bytes_max));
        commit[topic].push_back({0, std::string(record.key), std::string(record.value)});
      }
    }
    TEAMSKILL_TRY(reach());
    broker_.deliver_late_commit();
    TEAMSKILL_TRY(reach());
    epoch_ = epoch;
    return broker_.log(Topic::journal).messages.back().offset + 1;
  }

  void release() override {
    epoch_.reset();
    next_.clear();
  }

  Attempt<std::unique_ptr<LogReader>> open_log(Topic topic, std::int64_t offset) override {
    mischief_.meanwhile(false);
    TEAMSKILL_TRY(reach());
    return std::unique_ptr<LogReader>(std::make_unique<Reader>(broker_, mischief_, topic, offset));
  }

  Attempt<> trim_journal(std::int64_t offset) override {
    TEAMSKILL_TRY(reach());
    std::erase_if(broker_.log(Topic::journal).messages,
                  [&](const Message& message) { return message.offset < offset; });
    return done;
  }

  CheckpointStore* shared_checkpoints() override { return checkpoints_.get(); }

 private:
  Attempt<> reach() {
    return mischief_.strikes() || broker_.away ? Attempt<>(broker_fault()) : done;
  }

  FakeBroker& broker_;
  Mischief& mischief_;
  std::string group_;
  std::unique_ptr<CheckpointStore> checkpoints_;
  std::vector<Place> next_;
  std::optional<std::uint64_t> epoch_;  // Absent until `fence`, and after a failed commit.
};

void FakeBroker::produce(std::string event, std::size_t partition) {
  input_.at(partition).events.emplace_back(++arrival_, std::move(event));
}

void FakeBroker::expire_input(std::size_t partition, std::int64_t first) {
  input_.at(partition).first = first;
}

void FakeBroker::compact(Topic topic) {
  std::map<std::string, std::int64_t> last;
  for (const Message& message : messages(topic)) last[message.key] = message.offset;
  std::erase_if(log(topic).messages, [&](const Message& message) {
    return message.offset != last[message.key] || message.value.empty();
  });
}

void FakeBroker::deliver_late_commit() {
  if (late_) apply(*std::exchange(late_, std::nullopt));
}

void FakeBroker::apply(Commit commit) {
  for (std::size_t topic = 0; topic < commit.size(); ++topic) {
    Log& into = logs_[topic];
    for (Message& message : commit[topic]) {
      message.offset = into.end++;
      into.messages.push_back(std::move(message));
    }
    if (!commit[topic].empty()) ++into.end;  // The marker.
  }
}

const std::vector<FakeBroker::Message>& FakeBroker::messages(Topic topic) const {
  return logs_[static_cast<std::size_t>(topic)].messages;
}

std::map<std::string, std::string> FakeBroker::latest(Topic topic) const {
  std::map<std::string, std::string> latest;
  for (const Message& message : messages(topic)) latest[message.key] = message.value;
  std::erase_if(latest, [](const auto& record) { return record.second.empty(); });
  return latest;
}

std::unique_ptr<Transport> FakeBroker::connect(Mischief& mischief, std::string group) {
  return std::make_unique<Connection>(*this, mischief, std::move(group));
}

}  // namespace teamskill
