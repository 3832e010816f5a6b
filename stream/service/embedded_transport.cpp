#include "stream/service/embedded_transport.h"

namespace teamskill {
namespace {

class EmbeddedTransport final : public Transport {
 public:
  EmbeddedTransport(Inbox& inbox, std::unique_ptr<LocalLogs> logs)
      : inbox_(inbox), logs_(std::move(logs)) {}

  std::string group() const override { return {}; }
  std::size_t record_bytes_max() const override { return 0; }
  Attempt<> prepare() override { return logs_->repair(); }

  Attempt<std::vector<Extent>> input_extents() override {
    return std::vector<Extent>{{0, 0, INT64_MAX}};
  }
  Attempt<> seek_input(std::span<const Place> positions) override {
    inbox_.seek(positions.empty() ? 0 : positions.front().offset);
    return done;
  }
  Attempt<> read_input(Batch& batch) override {
    inbox_.read(batch);
    return done;
  }
  void wait_for_input(std::chrono::milliseconds timeout) override { inbox_.arrivals.wait(timeout); }
  std::vector<Place> input_reached() override { return {}; }
  std::uint64_t unread_input() override { return inbox_.unread(); }
  void wake() override { inbox_.arrivals.raise(); }

  // The folder's lock keeps other processes out.
  Attempt<> fence() override { return logs_->repair(); }
  Attempt<std::int64_t> commit(const Transaction& transaction) override {
    return logs_->commit(transaction);
  }
  void release() override {}

  Attempt<std::unique_ptr<LogReader>> open_log(Topic topic, std::int64_t offset) override {
    return logs_->open(topic, offset);
  }
  Attempt<> trim_journal(std::int64_t offset) override { return logs_->trim_journal(offset); }
  CheckpointStore* shared_checkpoints() override { return nullptr; }

 private:
  Inbox& inbox_;
  std::unique_ptr<LocalLogs> logs_;
};

}  // namespace

std::unique_ptr<Transport> make_embedded_transport(Inbox& inbox, std::unique_ptr<LocalLogs> logs) {
  return std::make_unique<EmbeddedTransport>(inbox, std::move(logs));
}

}  // namespace teamskill
