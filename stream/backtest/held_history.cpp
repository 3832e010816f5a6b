#include "stream/backtest/held_history.h"

#include <memory>
#include <unordered_map>
#include <utility>

namespace teamskill {
namespace {

using Indexes = std::unordered_map<std::string, std::uint32_t>;

std::uint32_t intern(std::string_view text, Indexes& indexes, std::vector<std::string>& texts) {
  const auto [entry, added] =
      indexes.try_emplace(std::string(text), static_cast<std::uint32_t>(texts.size()));
  if (added) texts.push_back(entry->first);
  return entry->second;
}

class Collector {
 public:
  explicit Collector(const std::vector<std::string>& tags) : tags_(tags), values_(tags.size()) {}

  void add(const Batch& batch) {
    std::vector<LabelIndex> labels;
    labels.reserve(batch.list.labels.size());
    for (const std::string& label : batch.list.labels) {
      labels.push_back(intern(label, labels_, held_.list.labels));
    }
    for (const Match& match : batch.list.matches) copy_match(batch.list, match, held_.list, labels);
    for (std::size_t tag = 0; tag < tags_.size(); ++tag) {
      TagColumn& column = held_.tags[tags_[tag]];
      for (const MatchOrigin& origin : batch.origins) {
        column.by_match.push_back(
            intern(batch.tags[origin.first_tag + tag], values_[tag], column.values));
      }
    }
  }

  HeldHistory take() { return std::move(held_); }

 private:
  const std::vector<std::string>& tags_;
  HeldHistory held_;
  Indexes labels_{{"", no_label}};
  std::vector<Indexes> values_;  // By tag.
};

}  // namespace

Result<Pool*> restart_pool(std::optional<Pool>& pool, const PoolConfig& config) {
  pool.reset();
  Result<Pool> created = Pool::create(config);
  if (!created) return created.error();
  return &pool.emplace(std::move(*created));
}

Result<HeldHistory> hold_history(History& history, const PoolConfig& config,
                                 const std::vector<std::string>& tags) {
  // The pool is here to order the matches, so it gets the cheapest model.
  PoolConfig ordering = config;
  ordering.models.assign(1, {});
  ordering.models.front().name = "elo";

  std::optional<Pool> pool;
  std::optional<Collector> collector;
  const auto start = [&] {
    collector.emplace(tags);
    return restart_pool(pool, ordering);
  };
  PipelineEnds ends;
  ends.commit = [&](const std::shared_ptr<Batch>& batch) {
    collector->add(*batch);
    return true;
  };
  TEAMSKILL_TRY(history.rate(start, ends));
  return collector->take();
}

void copy_match(const MatchList& from, const Match& match, MatchList& to,
                std::span<const LabelIndex> labels) {
  const auto relabel = [&](LabelIndex label) { return labels.empty() ? label : labels[label]; };
  const auto end_of = [](const auto& items) { return static_cast<std::uint32_t>(items.size()); };

  Match& copy = to.matches.emplace_back(match);
  copy.first_team = end_of(to.teams);
  copy.first_seat = end_of(to.seats);
  copy.mode = relabel(match.mode);
  for (Team team : from.teams_of(match)) {
    team.first_seat += copy.first_seat - match.first_seat;
    team.side = relabel(team.side);
    to.teams.push_back(team);
  }
  for (const Seat& seat : from.seats_of(match)) {
    to.seats.emplace_back(seat).first_stat = end_of(to.stats);
    for (const Stat& stat : from.stats_of(seat))
      to.stats.push_back({relabel(stat.name), stat.value});
  }
}

}  // namespace teamskill
