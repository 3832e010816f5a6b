#include "metrics/exposition.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace teamskill {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

// Gathers every pool's series under one family for each name.
class Families {
 public:
  void counter(std::string_view name, std::string_view help, const Labels& labels, auto value) {
    series(name, help, MetricType::Counter, labels).counter.value = static_cast<double>(value);
  }
  void gauge(std::string_view name, std::string_view help, const Labels& labels, auto value) {
    series(name, help, MetricType::Gauge, labels).gauge.value = static_cast<double>(value);
  }
  void histogram(std::string_view name, std::string_view help, const Labels& labels,
                 const DurationHistogram& durations) {
    ClientMetric::Histogram& histogram =
        series(name, help, MetricType::Histogram, labels).histogram;
    const auto& bounds = DurationHistogram::bounds_seconds;
    for (std::size_t bucket = 0; bucket < durations.counts.size(); ++bucket) {
      histogram.sample_count += durations.counts[bucket];
      histogram.bucket.push_back(
          {histogram.sample_count,
           bucket < bounds.size() ? bounds[bucket] : std::numeric_limits<double>::infinity()});
    }
    histogram.sample_sum = durations.sum_seconds;
  }

  std::string text() const { return prometheus::TextSerializer{}.Serialize(families_); }

 private:
  ClientMetric& series(std::string_view name, std::string_view help, MetricType type,
                       const Labels& labels) {
    const std::string full_name = "teamskill_" + std::string(name);
    auto family = std::ranges::find(families_, full_name, &prometheus::MetricFamily::name);
    if (family == families_.end()) {
      family = families_.insert(family, {full_name, std::string(help), type, {}});
    }
    ClientMetric& metric = family->metric.emplace_back();
    metric.label = labels;
    return metric;
  }

  std::vector<prometheus::MetricFamily> families_;
};

Labels with(Labels labels, std::string_view name, std::string_view value) {
  labels.push_back({std::string(name), std::string(value)});
  return labels;
}

void add_traffic(Families& out, const Labels& pool, const PoolFigures& figures) {
  for (const auto& [result, count] :
       {std::pair{"rated", figures.rated}, std::pair{"duplicate", figures.duplicates},
        std::pair{"rejected", figures.rejected}}) {
    out.counter("matches_total", "Events read, by what became of them.",
                with(pool, "result", result), count);
  }
  for (const auto& [reason, count] : figures.rejections) {
    out.counter("rejections_total", "Rejected events, by reason.", with(pool, "reason", reason),
                count);
  }
  out.gauge("lag_events", "Events that have arrived and are not yet committed.", pool,
            figures.lag_events);
  out.histogram("latency_seconds", "Time from a match's arrival to its commit.", pool,
                figures.latency);
  out.histogram("commit_duration_seconds", "Time that one commit took.", pool, figures.commit_time);
  out.counter("commit_failures_total", "Commits that failed.", pool, figures.failed_commits);
}

void add_state(Families& out, const Labels& pool, const PoolFigures& figures) {
  for (std::size_t state = 0; state < pool_state_names.size(); ++state) {
    out.gauge("pool_state", "1 for the state that the pool is in on this instance.",
              with(pool, "state", pool_state_names[state]),
              state == static_cast<std::size_t>(figures.state));
  }
  const PoolSizes& sizes = figures.sizes;
  out.gauge("seq", "The seq of the last committed match.", pool, sizes.seq);
  out.gauge("revision", "How often the pool has been recomputed.", pool, sizes.revision);
  out.counter("checkpoints_total", "Checkpoints written.", pool, figures.checkpoints);
  out.gauge("checkpoint_seq", "The seq of the last checkpoint.", pool, figures.checkpoint_seq);
  out.gauge("players", "Players who have a rating.", pool, sizes.players);
  out.gauge("player_table_bytes", "Memory held by players' ratings and names.", pool,
            sizes.player_table_bytes);

  const auto reach = [&](std::string_view budget, std::uint64_t matches) {
    out.gauge("budget_reach_matches", "How many matches back a bounded table reaches.",
              with(pool, "budget", budget), matches);
  };
  for (const auto& [share, totals] : {std::pair{"established", sizes.subgroups.established},
                                      std::pair{"one_off", sizes.subgroups.one_off}}) {
    const Labels labels = with(pool, "share", share);
    out.gauge("subgroups", "Subgroups held.", labels, totals.held);
    out.counter("subgroup_evictions_total", "Subgroups dropped to stay within the budget.", labels,
                totals.evicted);
    reach(share, totals.reach_matches);
  }
  reach("duplicates", sizes.duplicate_reach_matches);
  reach("history", figures.history_reach_matches);
}

void add_model(Families& out, const Labels& model, const ModelFigures& figures) {
  const ScoreSums& total = figures.total;
  out.counter("scored_matches_total", "Decided two-team matches that the model forecast.", model,
              total.two_team_matches);
  out.counter("favourite_wins_total", "Those that its favourite won; an even forecast is half.",
              model, total.favourite_wins);
  out.counter("favourite_expected_wins_total", "The sum of the chances it gave its favourites.",
              model, total.favourite_expected_wins);
  out.counter("log_loss_nats_total", "The sum of its log losses.", model, total.log_loss_sum);
  out.counter("squared_error_total", "The sum of its Brier scores.", model, total.brier_sum);

  const auto recent = [&](std::string_view name, std::string_view what, double value) {
    out.gauge(name, std::string(what) + " over recent matches; 0 until there are any.", model,
              std::isnan(value) ? 0 : value);
  };
  const Scorecard& card = figures.recent;
  recent("accuracy", "The favourite's share of wins", card.accuracy);
  recent("log_loss", "Mean log loss", card.log_loss);
  recent("brier", "Mean Brier score", card.brier);
  recent("calibration_error", "Mean gap between forecast and outcome", card.calibration_error);
  recent("close_accuracy", "Accuracy in the closest fifth", card.close_accuracy);
  recent("pair_error", "The share of team pairs put in the wrong order", card.pair_error);
}

}  // namespace

std::string prometheus_text(std::span<const PoolFigures> pools) {
  Families families;
  for (const PoolFigures& figures : pools) {
    const Labels pool = with({}, "pool", figures.pool);
    add_traffic(families, pool, figures);
    add_state(families, pool, figures);
    for (const ModelFigures& model : figures.models) {
      add_model(families, with(pool, "model", model.model), model);
    }
  }
  return families.text();
}

}  // namespace teamskill
