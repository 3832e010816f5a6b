// An embedded pool's input: events from callers who wait to hear what became of them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stream/admin/request.h"
#include "stream/service/fate.h"
#include "stream/service/pool_observer.h"
#include "stream/service/signal.h"

namespace teamskill {

// Any thread may call any method.
class Inbox final : public PoolObserver {
 public:
  struct Submission;

  // Copies the events, and does not wait.
  Result<std::shared_ptr<Submission>, Refusal> post(std::span<const std::string_view> events,
                                                    TimeMs arrival);
  // Nothing if the events are still on their way after `timeout`.
  std::optional<Result<std::vector<Fate>, Refusal>> await(Submission& submission,
                                                          std::chrono::milliseconds timeout);

  // Refuses new events, and those of which none has been read. The rest are refused once
  // `for_good` is set: until then the commit that holds them is being tried again.
  void close(const std::string& why, bool for_good);
  void open();

  // The reading side, as in Transport.
  void seek(std::int64_t offset);
  void read(Batch& batch);
  std::uint64_t unread() const;
  Signal arrivals;

  void pool_reset(const std::shared_ptr<const PoolSnapshot>& snapshot) override;
  void batch_committed(const std::shared_ptr<const Batch>& batch) override;

 private:
  void refuse(bool begun_too, const std::string& why);

  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<Submission>> unsettled_;  // In order; those read in full come first.
  std::size_t read_in_full_ = 0;
  std::size_t held_bytes_ = 0;
  std::uint64_t unread_ = 0;
  std::int64_t offset_ = 0;
  std::optional<std::string> closed_;
};

}  // namespace teamskill
