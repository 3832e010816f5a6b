#include "app/http/pool_view.h"

namespace teamskill {
namespace {

CommittedLadder committed(const PoolSnapshot& snapshot) {
  return {snapshot.ladders.front(), snapshot.roster, snapshot.totals.seq, snapshot.totals.revision};
}

}  // namespace

PoolView::PoolView(LivePool& pool, const ApiConfig& config)
    : pool_(pool),
      index_(config.leaderboard_min_matches),
      recent_(config.history_mebibytes << 20),
      activity_(pool.probe()) {}

void PoolView::pool_reset(const std::shared_ptr<const PoolSnapshot>& snapshot) {
  index_.reset(snapshot ? committed(*snapshot) : CommittedLadder{});
  const PoolTotals totals = snapshot ? snapshot->totals : PoolTotals{};
  // Another revision has other numbers for the same matches, and another `seq` would leave a hole.
  if (totals.revision != seen_.revision || totals.seq != seen_.seq) recent_.forget_matches();
  // A rejection's message may name a player who has just been erased.
  recent_.forget_rejections();
  seen_ = totals;
  pool_.probe().history_measured(recent_.reach());
}

void PoolView::batch_committed(const std::shared_ptr<const Batch>& batch) {
  index_.add(batch->list, batch->rated.front(), committed(*batch->after));
  recent_.add(*batch);
  seen_ = batch->after->totals;
  pool_.probe().history_measured(recent_.reach());
}

}  // namespace teamskill
