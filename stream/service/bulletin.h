// Where a pool posts what it has committed and how it is doing, for readers, observers and metrics.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "metrics/probe.h"
#include "stream/service/checkpoint.h"
#include "stream/service/pool_observer.h"
#include "stream/service/pool_settings.h"
#include "stream/service/pool_status.h"

namespace teamskill {

// Any thread may read. One at a time posts.
class Bulletin {
 public:
  Bulletin(const std::string& pool, const PoolSettings& settings);

  void observe(PoolObserver& observer) { observers_.push_back(&observer); }
  PoolProbe& probe() { return probe_; }

  // A load's posts reach observers at once, but readers only from `reveal` on, so that `seq` never
  // goes back for them.
  void post_reset(Committed committed);
  void post_batch(const std::shared_ptr<const Batch>& batch, Committed committed);
  void post_quietly(Committed committed);
  void reveal();
  void withdraw();

  std::optional<Committed> committed() const;
  std::shared_ptr<const PoolSnapshot> snapshot() const;

  // Whether somebody still reads a state that is over `reader_lead_max` behind.
  bool waits_for_reader() const;

  // Logs each change.
  void set_state(PoolState state, const std::string& trouble = {});
  void set_holder(std::string holder);
  PoolStatus status() const;

 private:
  struct Posted {
    std::weak_ptr<const PoolSnapshot> snapshot;
    std::uint64_t effort = 0;
  };

  std::string pool_;
  std::uint64_t reader_lead_max_;
  PoolProbe probe_;
  std::vector<PoolObserver*> observers_;

  mutable std::mutex mutex_;
  Committed committed_;
  std::vector<Posted> posted_;  // Since the last reset, oldest first.
  bool revealed_ = false;
  PoolStatus status_;
};

}  // namespace teamskill
