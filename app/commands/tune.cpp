#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "app/command.h"
#include "app/files.h"
#include "app/input_options.h"
#include "app/pool_options.h"
#include "app/progress_line.h"
#include "app/tune/outcome.h"
#include "app/tune/search.h"
#include "stream/backtest/backtest.h"
#include "stream/backtest/held_history.h"

namespace teamskill {
namespace {

constexpr std::size_t part_matches_min = 20;
constexpr std::uint64_t steps_max = 10'000;

class TuneCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"tune", "Fit a model's parameters to a history, and write them for --config",
            "teamskill tune results.csv -m trueskill -o tuned.toml"};
  }

  void declare(Options& options) override {
    input_.declare(options);
    pool_options_.declare(options);
    options.add({"-o,--output", &output_path_, "The configuration file to write", {}, true});
    options.add({"--warmup", &warmup_, "Leave this share of the history, at its start, unscored"});
    options.add({"--holdout", &holdout_, "Keep this share, at its end, to measure the gain on"});
    options.add({"--steps", &steps_, "The most steps; each rates the history twice a parameter"});
    options.add({"--format", &format_, "How to print the outcome", {"table", "json"}});
  }

  Status prepare() override {
    if (!(warmup_ >= 0 && holdout_ > 0 && warmup_ + holdout_ < 1)) {
      return Error{
          "--warmup and --holdout are shares of the history that must leave some to fit "
          "to, and --holdout must be above 0"};
    }
    if (steps_ < 2 || steps_ > steps_max) {
      return Error{fmt::format("--steps must be from 2 to {}", steps_max)};
    }
    auto history = input_.config();
    TEAMSKILL_TRY(history);
    history_config_ = std::move(*history);
    auto pool = pool_options_.config();
    TEAMSKILL_TRY(pool);
    pool_config_ = std::move(*pool);
    TEAMSKILL_TRY(choose_parameters());
    return check_not_an_input(output_path_, input_.paths);
  }

  Status run() override {
    // Opened first, so that a wrong path does not waste a long run.
    auto output = OutputFile::create(output_path_);
    TEAMSKILL_TRY(output);
    const auto workers = make_workers(pool_options_.workers);
    auto history = History::open(history_config_, *workers);
    TEAMSKILL_TRY(history);
    const Result<HeldHistory> held = hold_history(*history, pool_config_, {});
    TEAMSKILL_TRY(held);
    print_input_notes(history->summary());

    const Result<TuneOutcome> outcome = tune(held->list, *workers);
    TEAMSKILL_TRY(outcome);
    output->write(outcome_config(*outcome, input_.table));
    TEAMSKILL_TRY(output->finish());
    const std::string report = format_ == "json" ? outcome_json(*outcome) : outcome_table(*outcome);
    if (output_path_ == "-") {
      fmt::print(stderr, "{}", report);
      return {};
    }
    auto out = OutputFile::create("-");
    out->write(report);
    return out->finish();
  }

 private:
  // A value from --set is held. One from a configuration file is only where the search starts.
  Status choose_parameters() {
    parameters_ = (*make_model(pool_config_.models.front()))->parameters();
    std::erase_if(parameters_, [&](const Parameter& parameter) {
      const auto sets_it = [&](const std::string& setting) {
        return setting.starts_with(parameter.key + "=");
      };
      return parameter.search_min == parameter.search_max ||
             std::ranges::any_of(pool_options_.settings, sets_it);
    });
    if (parameters_.empty()) return Error{"nothing is left to fit: --set holds every parameter"};
    return {};
  }

  Result<TuneOutcome> tune(const MatchList& list, Workers& workers) const {
    const std::size_t matches = list.matches.size();
    const auto place_of = [&](double share) {
      return Protocol{.warmup = share}.first_scored(matches);
    };
    TuneOutcome outcome{.parameters = parameters_,
                        .start = pool_config_.models.front(),
                        .fitted_on = {place_of(warmup_), place_of(1 - holdout_)},
                        .held_out = {place_of(1 - holdout_), matches}};
    if (std::min(outcome.fitted_on.size(), outcome.held_out.size()) < part_matches_min) {
      return Error{
          fmt::format("{} matches are too few: tuning needs {} to fit to and {} to hold out",
                      matches, part_matches_min, part_matches_min)};
    }

    const Trials trials(list, pool_config_.subgroups);
    ProgressLine line("Tuning");
    outcome.fitted = find_best(
        {.start = outcome.start,
         .parameters = parameters_,
         .loss = [&](const ModelSpec& spec) { return trials.score(spec, outcome.fitted_on).loss; },
         .matches = outcome.fitted_on.size(),
         .steps = steps_,
         .progress = [&](double share) { line.update(share); }},
        workers);
    outcome.before = trials.score(outcome.start, outcome.held_out);
    outcome.after = trials.score(outcome.fitted, outcome.held_out);
    return outcome;
  }

  InputOptions input_;
  PoolOptions pool_options_;
  std::string output_path_;
  double warmup_ = 0.1;
  double holdout_ = 0.3;
  std::uint64_t steps_ = 20;
  std::string format_ = "table";

  HistoryConfig history_config_;
  PoolConfig pool_config_;
  std::vector<Parameter> parameters_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace teamskill
