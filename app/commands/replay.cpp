#include "stream/load/replay.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "app/command.h"
#include "app/files.h"
#include "app/input_options.h"
#include "app/kafka_options.h"
#include "app/replay/http_target.h"
#include "app/replay/summary.h"
#include "stream/kafka/cluster.h"
#include "stream/load/kafka_target.h"

namespace teamskill {
namespace {

Status check_range(std::string_view option, std::optional<double> value, double least,
                   double most) {
  if (!value || (*value >= least && *value <= most)) return {};
  return Error{fmt::format("{} must be from {} to {}", option, least, most)};
}

Status print(std::string_view text) {
  auto out = OutputFile::create("-");
  out->write(text);
  return out->finish();
}

class ReplayCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"replay", "Send a history to a service and measure its throughput and latency",
            "teamskill replay matches.jsonl -b localhost:9092 -t matches --rate 10000"};
  }

  void declare(Options& options) override {
    input_.declare(options);
    kafka_.declare(options);
    options.add({"-t,--topic", &topic_, "The topic to send to; it is created if it is missing"});
    options.add({"--partitions", &partitions_, "How many partitions a new topic gets"});
    options.add(
        {"--url", &url_, "Post to this embedded service, with TEAMSKILL_TOKEN if it is set"});
    options.add({"--pool", &pool_, "The pool to post to"});
    options.add({"--rate", &options_.pace.rate, "Events a second (the default is flat out)"});
    options.add({"--speed", &options_.pace.speed, "Keep the history's own pace, this much faster"});
    options.add(
        {"--multiply", &options_.packing.copies,
         "Send each match this many times, with fresh ids and among copies of its players"});
    options.add({"--no-wait", &no_wait_, "Only send: do not wait for the matches to be rated"});
    options.add({"--timeout", &timeout_seconds_,
                 "Seconds with no answer from Kafka after which the rest count as lost"});
    options.add({"--find-rate", &p99_bound_ms_,
                 "Search for the highest rate whose p99 is within this many milliseconds"});
    options.add({"--trial-seconds", &trial_seconds_, "How long the search holds each rate"});
    options.add({"--interval", &interval_seconds_, "Seconds between running figures; 0 for none"});
    options.add({"--format", &format_, "How to print the figures", {"table", "json"}});
  }

  Status prepare() override {
    TEAMSKILL_TRY(check_numbers());
    if (options_.pace.speed && (options_.pace.rate || p99_bound_ms_)) {
      return Error{"--speed goes with neither --rate nor --find-rate"};
    }
    if (no_wait_ && p99_bound_ms_) return Error{"--find-rate cannot measure with --no-wait"};
    auto history = input_.config();
    TEAMSKILL_TRY(history);
    history_config_ = std::move(*history);
    options_.packing.skip_invalid = std::exchange(history_config_.skip_invalid, true);
    options_.packing.lower_score_wins = history_config_.input.lower_score_wins;
    options_.now = history_config_.now;
    summary_ = {.json = format_ == "json", .waited = !no_wait_};
    ledger_ = std::make_unique<ReplayLedger>(!no_wait_);
    return prepare_target();
  }

  Status run() override {
    // Two, so that reading ahead goes on while one of them waits for the schedule.
    const auto workers = make_workers(2);
    auto history = History::open(history_config_, *workers);
    TEAMSKILL_TRY(history);
    if (kafka_settings_) {
      const KafkaTargetOptions options{.topic = topic_,
                                       .partitions = static_cast<int>(partitions_),
                                       .wait = !no_wait_,
                                       .patience = std::chrono::milliseconds(
                                           static_cast<std::int64_t>(1000 * timeout_seconds_))};
      TEAMSKILL_TRY(adopt(open_kafka_target(*kafka_settings_, options, *ledger_)));
    }
    return p99_bound_ms_ ? search(*history, *p99_bound_ms_) : send(*history);
  }

 private:
  Status check_numbers() const {
    TEAMSKILL_TRY(check_range("--rate", options_.pace.rate, 0.001, 1e9));
    TEAMSKILL_TRY(check_range("--speed", options_.pace.speed, 0.001, 1e15));
    TEAMSKILL_TRY(check_range("--multiply", static_cast<double>(options_.packing.copies), 1, 1e9));
    TEAMSKILL_TRY(check_range("--partitions", static_cast<double>(partitions_), 1, 10'000));
    TEAMSKILL_TRY(check_range("--timeout", timeout_seconds_, 0, 1e6));
    TEAMSKILL_TRY(check_range("--find-rate", p99_bound_ms_, 0.001, 1e6));
    TEAMSKILL_TRY(check_range("--trial-seconds", trial_seconds_, 0.001, 1e6));
    return check_range("--interval", interval_seconds_, 0, 1e6);
  }

  Status prepare_target() {
    if (url_.empty() != kafka_.given()) {
      return Error{"say where to send: either -b BROKERS -t TOPIC, or --url URL"};
    }
    if (!url_.empty()) {
      if (!topic_.empty()) return Error{"with --url, name the pool with --pool, not --topic"};
      return adopt(open_http_target(url_, pool_, *ledger_));
    }
    if (topic_.empty()) return Error{"name the topic to send to with -t TOPIC"};
    TEAMSKILL_TRY(check_topic_name(topic_));
    auto settings = kafka_.settings();
    TEAMSKILL_TRY(settings);
    kafka_settings_ = std::move(*settings);
    return {};
  }

  Status adopt(Result<std::unique_ptr<ReplayTarget>> target) {
    TEAMSKILL_TRY(target);
    target_ = std::move(*target);
    return {};
  }

  Status send(History& history) {
    std::jthread printer;
    if (interval_seconds_ > 0) {
      printer = summary_.keep_printing(*ledger_, std::chrono::duration<double>(interval_seconds_));
    }
    const Result<ReplayOutcome> outcome = replay(history, *target_, *ledger_, options_);
    printer = {};
    TEAMSKILL_TRY(outcome);
    if (options_.packing.skip_invalid) print_input_notes(history.summary());
    TEAMSKILL_TRY(print(summary_.of_replay(*outcome)));
    return check_exactly_once(outcome->totals);
  }

  Status search(History& history, double p99_ms) {
    const Result<std::vector<RateTrial>> trials = search_rate(
        history, *target_, *ledger_, options_, {p99_ms, trial_seconds_},
        [&](const RateTrial& trial) { fmt::print(stderr, "{}", summary_.of_trial(trial)); });
    TEAMSKILL_TRY(trials);
    TEAMSKILL_TRY(print(summary_.of_search(*trials, p99_ms)));
    TEAMSKILL_TRY(check_exactly_once(trials->back().totals));
    if (best_trial(*trials) != nullptr) return {};
    return Error{fmt::format("no rate down to {:.0f} a second kept p99 within {} ms",
                             trials->back().rate, p99_ms)};
  }

  Status check_exactly_once(const ReplayTotals& totals) const {
    if (totals.repeated > 0) {
      return Error{fmt::format("matches rated more than once: {}", totals.repeated)};
    }
    if (totals.waiting == 0) return {};
    return Error{
        fmt::format("{} of {} events were lost: no answer came for {} s. Is the service "
                    "running? A slow one needs a longer --timeout",
                    totals.waiting, totals.sent, timeout_seconds_)};
  }

  InputOptions input_;
  KafkaOptions kafka_;
  ReplayOptions options_;
  std::string topic_;
  std::uint64_t partitions_ = 1;
  std::string url_;
  std::string pool_ = "matches";
  bool no_wait_ = false;
  double timeout_seconds_ = 30;
  std::optional<double> p99_bound_ms_;
  double trial_seconds_ = 5;
  double interval_seconds_ = 1;
  std::string format_ = "table";

  HistoryConfig history_config_;
  std::optional<KafkaSettings> kafka_settings_;
  ReplaySummary summary_;
  std::unique_ptr<ReplayLedger> ledger_;
  std::unique_ptr<ReplayTarget> target_;  // After the ledger, which it writes to until it is gone.
};

}  // namespace

std::unique_ptr<Command> make_replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace teamskill
