#include "stream/backtest/backtest.h"

#include <algorithm>
#include <memory>

#include "stream/backtest/held_history.h"
#include "stream/backtest/trials.h"

namespace teamskill {
namespace {

Status stream_scores(History& history, const PoolConfig& config, const BacktestProgress& progress,
                     Backtest& backtest) {
  std::optional<Pool> pool;
  const auto start = [&]() -> Result<Pool*> {
    backtest.times.clear();
    for (ModelScores& model : backtest.models) model.scores.clear();
    return restart_pool(pool, config);
  };
  PipelineEnds ends;
  ends.detail = Detail::forecasts;
  ends.commit = [&](const std::shared_ptr<Batch>& batch) {
    for (const Match& match : batch->list.matches) backtest.times.push_back(match.time);
    for (std::size_t model = 0; model < batch->rated.size(); ++model) {
      score_matches(batch->list, batch->rated[model].forecasts, backtest.models[model].scores);
    }
    progress(history.progress());
    return true;
  };
  return history.rate(start, ends);
}

void drop_first(Backtest& backtest, std::size_t matches) {
  const auto count = static_cast<std::ptrdiff_t>(matches);
  backtest.times.erase(backtest.times.begin(), backtest.times.begin() + count);
  for (ModelScores& model : backtest.models) {
    model.scores.erase(model.scores.begin(), model.scores.begin() + count);
  }
}

}  // namespace

std::vector<std::string> Protocol::tags() const {
  std::set<std::string> names;
  if (!event_tag.empty()) names.insert(event_tag);
  for (const TagFilter* filter : {&test_only, &train_only}) {
    for (const auto& [tag, values] : *filter) names.insert(tag);
  }
  return {names.begin(), names.end()};
}

std::size_t Protocol::first_scored(std::size_t matches) const {
  // The nudge keeps 0.29 of 100 from coming out as 28.
  return std::min(matches, static_cast<std::size_t>(warmup * static_cast<double>(matches) + 1e-6));
}

Result<Backtest> run_backtest(History& history, const PoolConfig& config, const Protocol& protocol,
                              Workers& workers, const BacktestProgress& progress) {
  Backtest backtest;
  for (const ModelSpec& spec : config.models) {
    const Result<std::unique_ptr<Model>> model = make_model(spec);
    if (!model) return model.error();
    backtest.models.push_back({(*model)->traits().name, {}});
  }
  if (protocol.tags().empty()) {
    TEAMSKILL_TRY(stream_scores(history, config, progress, backtest));
    backtest.rated = backtest.times.size();
    drop_first(backtest, protocol.first_scored(backtest.rated));
  } else {
    const Result<HeldHistory> held = hold_history(history, config, protocol.tags());
    if (!held) return held.error();
    backtest.rated = held->list.matches.size();
    if (backtest.rated > 0) {
      TEAMSKILL_TRY(run_trials(*held, config, protocol, workers, progress, backtest));
    }
  }
  return backtest;
}

}  // namespace teamskill
