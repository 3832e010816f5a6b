// What a running pool reports about itself. Any thread may call any method.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/scores.h"
#include "sharding/subgroup_budget.h"

namespace teamskill {

enum class PoolState : std::uint8_t { loading, rating, standby, unassigned, stalled, stopped };
inline constexpr std::array<std::string_view, 6> pool_state_names{
    "loading", "rating", "standby", "unassigned", "stalled", "stopped"};

struct DurationHistogram {
  static constexpr std::array<double, 16> bounds_seconds{
      0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60, 600, 3600};

  std::array<std::uint64_t, bounds_seconds.size() + 1> counts{};  // The last has no upper bound.
  double sum_seconds = 0;

  void add(double seconds);
  std::uint64_t count() const;
  // What was added since `earlier`.
  DurationHistogram since(const DurationHistogram& earlier) const;
  // Interpolated within a bucket, as Prometheus does it; `no_figure` if empty.
  double quantile_seconds(double share) const;
};

struct PoolSizes {
  Seq seq = 0;
  std::uint64_t revision = 0;
  std::uint64_t players = 0;
  std::uint64_t player_table_bytes = 0;  // With the names.
  SubgroupTotals subgroups;
  std::uint64_t duplicate_reach_matches = 0;
};

struct ModelFigures {
  std::string model;
  ScoreSums total;   // Since the process started.
  Scorecard recent;  // Over the last `recent_matches_max` matches.
};

inline constexpr std::size_t recent_matches_max = 50'000;

// Counts run from the start of the process.
struct PoolFigures {
  std::string pool;
  PoolState state = PoolState::loading;
  std::uint64_t rated = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t rejected = 0;
  std::map<std::string, std::uint64_t, std::less<>> rejections;  // By reason.
  std::uint64_t lag_events = 0;
  DurationHistogram latency;  // From a match's arrival to its commit.
  DurationHistogram commit_time;
  std::uint64_t failed_commits = 0;
  std::uint64_t checkpoints = 0;
  Seq checkpoint_seq = 0;
  std::uint64_t history_reach_matches = 0;
  PoolSizes sizes;
  std::vector<ModelFigures> models;  // The live one first.
};

// Report only what has been committed, so that an aborted batch is never counted.
class PoolProbe {
 public:
  // The models and rejection reasons are named now so that their series exist from the start.
  PoolProbe(std::string pool, const std::vector<std::string>& models,
            std::span<const std::string_view> reasons);

  void state_changed(PoolState state);
  // One latency for each match.
  void matches_rated(std::span<const double> latencies_seconds);
  void duplicates_dropped(std::uint64_t count);
  void match_rejected(std::string_view reason);
  // `model` is a position among the models.
  void matches_scored(std::size_t model, std::span<const MatchScore> scores);
  // A model whose name stays keeps its figures.
  void models_changed(const std::vector<std::string>& models);
  void commit_finished(double seconds);
  void commit_failed();
  void checkpoint_written(Seq seq);
  void lag_measured(std::uint64_t events);
  void sizes_measured(const PoolSizes& sizes);
  void history_measured(std::uint64_t reach_matches);

  // Sorts each model's recent scores, which takes milliseconds but holds up no other caller.
  PoolFigures figures() const;
  // The same but for each model's `recent`, and so quick.
  PoolFigures counts() const;

 private:
  mutable std::mutex mutex_;
  PoolFigures figures_;
  struct RecentScores {
    std::vector<MatchScore> ring;
    std::size_t oldest = 0;
  };
  std::vector<RecentScores> recent_;  // By model.
};

}  // namespace teamskill
