#include "app/dry_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "app/files.h"
#include "app/terminal.h"
#include "stream/formats/time_text.h"
#include "stream/records/event_record.h"

namespace teamskill {
namespace {

constexpr std::size_t examples_max = 3;

class DryRun {
 public:
  DryRun(const HistoryConfig& config, History& history, Pool& pool, OutputFile& out)
      : config_(config), history_(history), pool_(pool), out_(out) {}

  // The pool orders the batch, which finds duplicates and conflicts, but never rates it.
  bool visit(Batch& batch) {
    keep_examples(batch);
    pool_.look_up(batch);
    pool_.order(batch, config_.now, false);
    for (const Match& match : batch.list.matches) count(batch.list, match);
    return std::ranges::all_of(batch.rejections, [&](const Rejection& rejection) {
      return print(
          fmt::format("rejected {} ({})", history_.describe(batch, rejection), rejection.reason));
    });
  }

  void print_summary() {
    const HistorySummary& summary = history_.summary();
    for (std::size_t i = 0; i < summary.formats.size(); ++i) {
      print(fmt::format("format   {}: {}", config_.paths[i], summary.formats[i]));
    }
    for (const std::string& example : examples_) print("read     " + example);
    if (summary.reordered) print("order    not oldest first; put in time order");
    if (summary.out_of_order > 0) {
      print(fmt::format("order    as given, with {} after a later match", summary.out_of_order));
    }
    print(earliest_ > latest_
              ? "times    none"
              : fmt::format("times    {} to {}", format_time(earliest_), format_time(latest_)));
    print(fmt::format("total    matches {}, draws {}, players {}, duplicates {}, rejected {}",
                      matches_, draws_, pool_.roster()->size(), pool_.totals().duplicates,
                      pool_.totals().rejected));
  }

 private:
  bool print(const std::string& line) { return out_.write(printable(line) + '\n'); }

  void keep_examples(const Batch& batch) {
    EventWriter writer({.tag_names = {}, .lower_score_wins = config_.input.lower_score_wins});
    for (std::size_t i = 0; i < batch.origins.size() && examples_.size() < examples_max; ++i) {
      TextBuffer text;
      writer.append(text, batch.list, batch.list.matches[i], batch.origins[i].id, batch.names);
      const Place place = batch.events[batch.origins[i].event].place;
      examples_.push_back(fmt::format("{}: {}", history_.name(place), text.view()));
    }
  }

  void count(const MatchList& list, const Match& match) {
    const std::span<const Team> teams = list.teams_of(match);
    ++matches_;
    draws_ +=
        std::ranges::all_of(teams, [&](const Team& team) { return team.rank == teams[0].rank; });
    if (match.time == no_time) return;
    earliest_ = std::min(earliest_, match.time);
    latest_ = std::max(latest_, match.time);
  }

  const HistoryConfig& config_;
  History& history_;
  Pool& pool_;
  OutputFile& out_;
  std::vector<std::string> examples_;
  std::uint64_t matches_ = 0;
  std::uint64_t draws_ = 0;
  TimeMs earliest_ = time_max;
  TimeMs latest_ = time_min;
};

}  // namespace

Status dry_run(HistoryConfig config, const PoolConfig& pool_config, Workers& workers) {
  const bool would_skip = std::exchange(config.skip_invalid, true);
  Result<History> history = History::open(config, workers);
  TEAMSKILL_TRY(history);
  Result<Pool> pool = Pool::create(pool_config);
  TEAMSKILL_TRY(pool);
  Result<OutputFile> out = OutputFile::create("-");
  TEAMSKILL_TRY(out);

  DryRun run(config, *history, *pool, *out);
  TEAMSKILL_TRY(history->for_each([&](Batch& batch) { return run.visit(batch); }));
  run.print_summary();
  TEAMSKILL_TRY(out->finish());
  if (would_skip || pool->totals().rejected == 0) return {};
  return Error{"some rows would be rejected; mend them, or pass --skip-invalid"};
}

}  // namespace teamskill
