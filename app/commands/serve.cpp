#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <filesystem>
#include <optional>

#include "app/command.h"
#include "app/http/api_server.h"
#include "app/kafka_options.h"
#include "app/pool_options.h"
#include "stream/formats/event_decoder.h"
#include "stream/formats/reasons.h"
#include "stream/kafka/kafka_transport.h"
#include "stream/kafka/pool_topics.h"
#include "stream/service/service.h"

namespace teamskill {
namespace {

// Apart, so that trying one way of serving never meets the files of the other.
constexpr const char* embedded_state_folder = "teamskill-state";
constexpr const char* kafka_state_folder = "teamskill-kafka-state";
constexpr std::uint64_t history_mebibytes_max = 1 << 20;

// Holds SIGTERM and SIGINT back for `wait`. Make it before any thread, which inherits the mask.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // True if one came within a moment. A second one then ends the process, which loses nothing.
  bool wait() {
    const timespec moment{.tv_sec = 0, .tv_nsec = 200'000'000};
    if (sigtimedwait(&signals_, nullptr, &moment) < 0) return false;
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    return true;
  }

 private:
  sigset_t signals_{};
};

void log_to_stderr(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("teamskill"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// "Any address" is no use to another machine.
std::string reachable_url(std::string url) {
  for (const char* wildcard : {"//0.0.0.0:", "//[::]:"}) {
    boost::replace_first(url, wildcard, fmt::format("//{}:", host_name()));
  }
  return url;
}

class ServeCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"serve", "Rate matches as they come, from Kafka or over HTTP, and serve the ratings",
            "teamskill serve --brokers localhost:9092 --topic matches"};
  }

  void declare(Options& options) override {
    kafka_options_.declare(options);
    options.add({"-t,--topic", &topics_,
                 "An input topic, which is one pool; repeatable. With no broker, matches are "
                 "posted over HTTP to the pool `matches`"});
    options.add({"-G,--group", &group_name_, "The consumer group that shares out the pools"});
    options.add({"--standby", &settings_.standby,
                 "Also follow the pools that others own, to serve reads and take over at once"});
    options.add({"--skip-input-gaps", &settings_.skip_input_gaps,
                 "Go on when unread matches have expired from the input topic"});
    options.add({"--state", &state_folder_,
                 fmt::format("The folder for checkpoints and, with no broker, the journal: {}, or "
                             "with a broker {}",
                             embedded_state_folder, kafka_state_folder)});
    options.add({"--listen", &api_config_.listen, "HOST:PORT of the API and the web page"});
    options.add({"--advertise", &advertised_url_,
                 "The URL that other instances give out for this one; by default, from --listen"});
    pool_options_.declare(options);
    options.add({"--compare", &compared_, "Also score this model on the stream; repeatable"});
    options.add({"--checkpoint-interval", &settings_.checkpoint_interval,
                 "About how many matches pass between checkpoints"});
    options.add({"--journal-horizon", &settings_.journal_horizon,
                 "How many of the latest matches the journal must keep; 0 keeps all"});
    options.add({"--leaderboard-min-matches", &leaderboard_min_matches_,
                 "How many matches put a player on the leaderboards"});
    options.add({"--history-mebibytes", &history_mebibytes_,
                 "Memory for each pool's latest matches, which the API shows"});
    options.add({"--log-level", &log_level_, "What to log", {"debug", "info", "warning", "error"}});
    options.tables["input"] = &input_table_;
  }

  Status prepare() override {
    TEAMSKILL_TRY(prepare_kafka());
    auto pool = pool_options_.config(compared_);
    TEAMSKILL_TRY(pool);
    auto input = InputConfig::from_table(input_table_);
    TEAMSKILL_TRY(input);
    if (settings_.checkpoint_interval == 0) {
      return Error{"--checkpoint-interval must be at least 1"};
    }
    if (history_mebibytes_ > history_mebibytes_max) {
      return Error{fmt::format("--history-mebibytes may be at most {}", history_mebibytes_max)};
    }

    settings_.pool = std::move(*pool);
    settings_.decode = [decoder = EventDecoder(*input)](Batch& batch) { decoder.decode(batch); };
    settings_.rejection_reasons.assign(reason::of_decoding.begin(), reason::of_decoding.end());
    settings_.workers = pool_options_.workers;
    api_config_.input = std::move(*input);
    api_config_.leaderboard_min_matches =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(leaderboard_min_matches_, UINT32_MAX));
    api_config_.history_mebibytes = history_mebibytes_;
    if (state_folder_.empty()) state_folder_ = kafka_ ? kafka_state_folder : embedded_state_folder;
    return {};
  }

  Status run() override {
    StopSignals stop;
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a full disk like any other.
    log_to_stderr(log_level_);

    const auto opened = Service::open(state_folder_);
    TEAMSKILL_TRY(opened);
    Service& service = **opened;
    TEAMSKILL_TRY(add_pools(service));
    const auto api = ApiServer::start(api_config_, service);
    TEAMSKILL_TRY(api);
    const std::string url = (*api)->url();
    const std::string folder = std::filesystem::absolute(state_folder_);
    if (group_) {
      const std::string advertised = advertised_url_.empty() ? reachable_url(url) : advertised_url_;
      // No two live processes share a host, an address and a locked folder.
      TEAMSKILL_TRY(group_->start(advertised, fmt::format("{} {} {}", host_name(), url, folder)));
    }
    spdlog::info("serving at {} with its state in {}", url, folder);
    service.start();

    while (service.alive() && !stop.wait()) {
    }
    Status outcome = service.alive();
    if (outcome) spdlog::info("draining");
    service.drain();
    if (group_) group_->leave();
    return outcome;
  }

 private:
  Status prepare_kafka() {
    if (!kafka_options_.given() && topics_.empty()) {
      if (settings_.standby) return Error{"--standby follows a journal in Kafka: add --brokers"};
      return {};
    }
    auto settings = kafka_options_.settings();
    TEAMSKILL_TRY(settings);
    if (topics_.empty()) return Error{"no input topic is named: add --topic NAME"};
    if (group_name_.empty()) return Error{"--group needs a name"};
    TEAMSKILL_TRY(check_pool_names(topics_));
    kafka_ = std::move(*settings);
    return {};
  }

  Status add_pools(Service& service) {
    if (!kafka_) {
      TEAMSKILL_TRY(service.add_pool(std::string(embedded_pool_name), settings_));
      return {};
    }
    const auto group = PoolGroup::create(*kafka_, group_name_);
    TEAMSKILL_TRY(group);
    group_ = *group;
    for (const std::string& topic : topics_) {
      const auto added = service.add_pool(topic, settings_, make_kafka_transport(group_, topic));
      TEAMSKILL_TRY(added);
      LivePool* pool = *added;
      group_->add(topic, {.own = [pool] { pool->own(); },
                          .disown = [pool](std::string url) { pool->disown(std::move(url)); }});
    }
    return {};
  }

  KafkaOptions kafka_options_;
  PoolOptions pool_options_;
  std::vector<std::string> topics_;
  std::string group_name_ = "teamskill";
  std::string state_folder_;
  std::string advertised_url_;
  std::vector<std::string> compared_;
  std::uint64_t leaderboard_min_matches_ = ApiConfig().leaderboard_min_matches;
  std::uint64_t history_mebibytes_ = ApiConfig().history_mebibytes;
  std::string log_level_ = "info";
  ConfigTable input_table_;

  PoolSettings settings_;
  ApiConfig api_config_;
  std::optional<KafkaSettings> kafka_;
  std::shared_ptr<PoolGroup> group_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace teamskill
