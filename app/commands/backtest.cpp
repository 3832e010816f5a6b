#include "stream/backtest/backtest.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>

#include "app/command.h"
#include "app/files.h"
#include "app/input_options.h"
#include "app/pool_options.h"
#include "app/progress_line.h"
#include "app/report/findings.h"

namespace teamskill {
namespace {

Status read_filter(std::string_view option, const std::vector<std::string>& terms,
                   TagFilter& filter) {
  for (const std::string& term : terms) {
    const std::size_t equals = term.find('=');
    if (equals == std::string::npos || equals == 0) {
      return Error{fmt::format("{} takes TAG=VALUE, not `{}`", option, term)};
    }
    filter[term.substr(0, equals)].insert(term.substr(equals + 1));
  }
  return {};
}

Status check_protocol(const Protocol& protocol) {
  if (!(protocol.warmup >= 0 && protocol.warmup < 1)) {
    return Error{"--warmup is a share of the history: at least 0 and below 1"};
  }
  for (const std::optional<double>& days : {protocol.window_days, protocol.gap_days}) {
    if (days && (!std::isfinite(*days) || *days < 0)) {
      return Error{"--train-window and --train-gap take a number of days, 0 or more"};
    }
  }
  if (protocol.event_tag.empty() &&
      (protocol.window_days || protocol.gap_days || protocol.freeze)) {
    return Error{"--train-window, --train-gap and --freeze need --events TAG"};
  }
  return {};
}

class BacktestCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"backtest", "Score models on a history, forecasting each match before learning it",
            "teamskill backtest results.csv -m trueskill -m chemistry --warmup 0.5 --report "
            "report.html"};
  }

  void declare(Options& options) override {
    input_.declare(options);
    pool_options_.declare(options, PoolOptions::Models::several);
    options.add({"--warmup", &protocol_.warmup, "Leave this share of the history unscored"});
    options.add({"--format", &format_, "How to print the scores", {"table", "json"}});
    options.add({"--report", &report_path_, "Write the scores and charts to this HTML file"});
    options.add({"--events", &protocol_.event_tag, "Test on each value of this tag in turn"});
    options.add({"--test-only", &test_only_, "TAG=VALUE: score only such matches; repeatable"});
    options.add({"--train-only", &train_only_, "TAG=VALUE: learn only such matches; repeatable"});
    options.add({"--train-window", &protocol_.window_days,
                 "Start afresh this many days before each event"});
    options.add({"--train-gap", &protocol_.gap_days,
                 "Learn nothing from this many days before each event"});
    options.add(
        {"--freeze", &protocol_.freeze, "Forecast a whole event from the ratings as it starts"});
  }

  Status prepare() override {
    TEAMSKILL_TRY(read_filter("--test-only", test_only_, protocol_.test_only));
    TEAMSKILL_TRY(read_filter("--train-only", train_only_, protocol_.train_only));
    TEAMSKILL_TRY(check_protocol(protocol_));
    auto history = input_.config();
    TEAMSKILL_TRY(history);
    history_config_ = std::move(*history);
    history_config_.input.tags = protocol_.tags();
    auto pool = pool_options_.config();
    TEAMSKILL_TRY(pool);
    pool_config_ = std::move(*pool);
    return check_not_an_input(report_path_, input_.paths);
  }

  Status run() override {
    // Opened first, so that a wrong path does not waste a long run.
    std::optional<OutputFile> report;
    if (!report_path_.empty()) {
      auto created = OutputFile::create(report_path_);
      TEAMSKILL_TRY(created);
      report.emplace(std::move(*created));
    }
    const Result<Backtest> backtest = score();
    TEAMSKILL_TRY(backtest);
    const Findings findings = make_findings(*backtest, source_names());
    if (report) {
      report->write(findings_page(findings, make_timeline(*backtest)));
      TEAMSKILL_TRY(report->finish());
    }
    auto out = OutputFile::create("-");
    if (report_path_ != "-") {
      out->write(format_ == "json" ? findings_json(findings) : findings_table(findings));
    }
    return out->finish();
  }

 private:
  Result<Backtest> score() const {
    const auto workers = make_workers(pool_options_.workers);
    auto history = History::open(history_config_, *workers);
    TEAMSKILL_TRY(history);
    std::optional<ProgressLine> line(std::in_place, "Backtesting");
    Result<Backtest> backtest = run_backtest(*history, pool_config_, protocol_, *workers,
                                             [&](double share) { line->update(share); });
    line.reset();
    if (backtest) print_input_notes(history->summary());
    return backtest;
  }

  // A report gets passed around, so it does not show where the files were kept.
  std::vector<std::string> source_names() const {
    std::vector<std::string> names;
    names.reserve(input_.paths.size());
    for (const std::string& path : input_.paths) {
      names.push_back(path == "-" ? "standard input"
                                  : std::filesystem::path(path).filename().string());
    }
    return names;
  }

  InputOptions input_;
  PoolOptions pool_options_;
  Protocol protocol_;
  std::vector<std::string> test_only_;
  std::vector<std::string> train_only_;
  std::string format_ = "table";
  std::string report_path_;

  HistoryConfig history_config_;
  PoolConfig pool_config_;
};

}  // namespace

std::unique_ptr<Command> make_backtest_command() { return std::make_unique<BacktestCommand>(); }

}  // namespace teamskill
