#include "metrics/probe.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace teamskill {

void DurationHistogram::add(double seconds) {
  // A producer's clock may run ahead of ours.
  seconds = std::max(seconds, 0.0);
  ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds_seconds, seconds) -
                                    bounds_seconds.begin())];
  sum_seconds += seconds;
}

std::uint64_t DurationHistogram::count() const {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

DurationHistogram DurationHistogram::since(const DurationHistogram& earlier) const {
  DurationHistogram added;
  std::ranges::transform(counts, earlier.counts, added.counts.begin(), std::minus<>{});
  added.sum_seconds = sum_seconds - earlier.sum_seconds;
  return added;
}

double DurationHistogram::quantile_seconds(double share) const {
  if (count() == 0) return no_figure;
  double wanted = share * static_cast<double>(count());
  double lower = 0;
  for (std::size_t bucket = 0; bucket < bounds_seconds.size(); ++bucket) {
    const auto held = static_cast<double>(counts[bucket]);
    if (held > 0 && wanted <= held) return lower + (bounds_seconds[bucket] - lower) * wanted / held;
    wanted -= held;
    lower = bounds_seconds[bucket];
  }
  return lower;
}

PoolProbe::PoolProbe(std::string pool, const std::vector<std::string>& models,
                     std::span<const std::string_view> reasons) {
  figures_.pool = std::move(pool);
  for (const std::string_view reason : reasons) figures_.rejections.emplace(reason, 0);
  models_changed(models);
}

void PoolProbe::state_changed(PoolState state) {
  const std::scoped_lock lock(mutex_);
  figures_.state = state;
}

void PoolProbe::matches_rated(std::span<const double> latencies_seconds) {
  const std::scoped_lock lock(mutex_);
  figures_.rated += latencies_seconds.size();
  for (const double seconds : latencies_seconds) figures_.latency.add(seconds);
}

void PoolProbe::duplicates_dropped(std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  figures_.duplicates += count;
}

void PoolProbe::match_rejected(std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  ++figures_.rejected;
  ++figures_.rejections[std::string(reason)];
}

void PoolProbe::matches_scored(std::size_t model, std::span<const MatchScore> scores) {
  const std::scoped_lock lock(mutex_);
  TEAMSKILL_CHECK(model < recent_.size());
  figures_.models[model].total.add(scores);
  RecentScores& recent = recent_[model];
  for (const MatchScore& score : scores) {
    if (recent.ring.size() < recent_matches_max) {
      recent.ring.push_back(score);
    } else {
      recent.ring[recent.oldest] = score;
      recent.oldest = (recent.oldest + 1) % recent_matches_max;
    }
  }
}

void PoolProbe::models_changed(const std::vector<std::string>& models) {
  const std::scoped_lock lock(mutex_);
  std::vector<ModelFigures> figures(models.size());
  std::vector<RecentScores> recent(models.size());
  for (std::size_t model = 0; model < models.size(); ++model) {
    figures[model].model = models[model];
    const auto kept = std::ranges::find(figures_.models, models[model], &ModelFigures::model);
    if (kept == figures_.models.end()) continue;
    figures[model] = *kept;
    recent[model] = recent_[static_cast<std::size_t>(kept - figures_.models.begin())];
  }
  figures_.models = std::move(figures);
  recent_ = std::move(recent);
}

void PoolProbe::commit_finished(double seconds) {
  const std::scoped_lock lock(mutex_);
  figures_.commit_time.add(seconds);
}

void PoolProbe::commit_failed() {
  const std::scoped_lock lock(mutex_);
  ++figures_.failed_commits;
}

void PoolProbe::checkpoint_written(Seq seq) {
  const std::scoped_lock lock(mutex_);
  ++figures_.checkpoints;
  figures_.checkpoint_seq = seq;
}

void PoolProbe::lag_measured(std::uint64_t events) {
  const std::scoped_lock lock(mutex_);
  figures_.lag_events = events;
}

void PoolProbe::sizes_measured(const PoolSizes& sizes) {
  const std::scoped_lock lock(mutex_);
  figures_.sizes = sizes;
}

void PoolProbe::history_measured(std::uint64_t reach_matches) {
  const std::scoped_lock lock(mutex_);
  figures_.history_reach_matches = reach_matches;
}

PoolFigures PoolProbe::counts() const {
  const std::scoped_lock lock(mutex_);
  return figures_;
}

PoolFigures PoolProbe::figures() const {
  std::unique_lock lock(mutex_);
  PoolFigures figures = figures_;
  std::vector<RecentScores> recent = recent_;
  lock.unlock();

  for (std::size_t model = 0; model < recent.size(); ++model) {
    auto& [ring, oldest] = recent[model];
    std::ranges::rotate(ring, ring.begin() + static_cast<std::ptrdiff_t>(oldest));
    figures.models[model].recent = make_scorecard(ring);
  }
  return figures;
}

}  // namespace teamskill
