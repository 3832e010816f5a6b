// All that the API keeps about one pool, fed by what the pool commits.
#pragma once

#include <memory>

#include "app/http/activity_log.h"
#include "app/http/api_config.h"
#include "app/http/recent_matches.h"
#include "sharding/standings_index.h"
#include "stream/service/live_pool.h"

namespace teamskill {

class PoolView final : public PoolObserver {
 public:
  PoolView(LivePool& pool, const ApiConfig& config);

  void pool_reset(const std::shared_ptr<const PoolSnapshot>& snapshot) override;
  void batch_committed(const std::shared_ptr<const Batch>& batch) override;

  LivePool& pool() { return pool_; }
  StandingsIndex& index() { return index_; }
  const RecentMatches& recent() const { return recent_; }
  const ActivityLog& activity() const { return activity_; }

 private:
  LivePool& pool_;
  PoolTotals seen_;
  StandingsIndex index_;
  RecentMatches recent_;
  ActivityLog activity_;
};

}  // namespace teamskill
