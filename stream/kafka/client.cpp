#include "stream/kafka/client.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <mutex>
#include <utility>

namespace teamskill {

struct KafkaClient::State {
  static void on_log(const rd_kafka_t* client, int level, const char* facility, const char* text);
  static void on_event(rd_kafka_t* client, rd_kafka_event_t* event, void* state);

  KafkaSettings settings;

  std::mutex mutex;
  std::string connection_trouble;
  bool refused = false;
  std::optional<Error> failed_delivery;

  Owned<rd_kafka_t> handle;  // Last, because its threads use the rest.
};

// librdkafka repeats each failure for every client and attempt. Callers report the consequence
// once, so its own log is shown only to someone who has set its `debug` property.
void KafkaClient::State::on_log(const rd_kafka_t* client, int /*level*/, const char* facility,
                                const char* text) {
  const KafkaSettings& settings = static_cast<State*>(rd_kafka_opaque(client))->settings;
  const bool wanted = settings.properties().contains("debug");
  spdlog::log(wanted ? spdlog::level::info : spdlog::level::debug, "{} {}: {}",
              rd_kafka_name(client), facility, settings.redact(text));
}

void KafkaClient::State::on_event(rd_kafka_t* /*client*/, rd_kafka_event_t* event, void* state) {
  const Owned<rd_kafka_event_t> owned(event);
  State& self = *static_cast<State*>(state);
  const std::scoped_lock lock(self.mutex);
  if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR) {
    const rd_kafka_message_t* record = rd_kafka_event_message_next(event);
    if (record != nullptr && record->err != RD_KAFKA_RESP_ERR_NO_ERROR && !self.failed_delivery) {
      self.failed_delivery =
          Error{fmt::format("cannot write to the topic {}: {}", rd_kafka_topic_name(record->rkt),
                            rd_kafka_err2str(record->err))};
    }
    return;
  }
  const rd_kafka_resp_err_t code = rd_kafka_event_error(event);
  const bool refusal = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  if (refusal || code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__RESOLVE) {
    // The connection's name in front and the timings behind would make every repeat look like news.
    std::string_view text = rd_kafka_event_error_string(event);
    if (const std::size_t name_end = text.find(": "); name_end != std::string_view::npos) {
      text.remove_prefix(name_end + 2);
    }
    self.connection_trouble = text.substr(0, text.rfind(" (after "));
    self.refused = refusal;
  }
}

Result<KafkaClient> KafkaClient::create(const KafkaSettings& settings, const ClientRole& role) {
  KafkaProperties properties = role.fixed;
  // Only a queued log callback may block or call librdkafka.
  properties.emplace("log.queue", "true");
  properties.insert(settings.properties().begin(), settings.properties().end());
  properties.insert(role.defaults.begin(), role.defaults.end());
  properties.insert({{"allow.auto.create.topics", "false"},
                     {"client.id", "teamskill"},
                     {"reconnect.backoff.max.ms", "1000"},
                     {"socket.keepalive.enable", "true"},
                     {"socket.nagle.disable", "true"}});
  // The folder of authorities that the packaged OpenSSL was built with is not on users' machines.
  if (!properties.contains("ssl.ca.pem")) properties.emplace("ssl.ca.location", "probe");

  auto state = std::make_unique<State>();
  state->settings = settings;
  Owned<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  ErrorText refusal{};
  for (const auto& [key, value] : properties) {
    // A default that an older librdkafka does not know is one that it does without.
    if (rd_kafka_conf_set(conf.get(), key.c_str(), value.c_str(), refusal.data(), refusal.size()) ==
        RD_KAFKA_CONF_INVALID) {
      return Error{settings.redact(refusal.data())};
    }
  }
  rd_kafka_conf_set_opaque(conf.get(), state.get());
  rd_kafka_conf_set_log_cb(conf.get(), State::on_log);
  // With delivery reports as events, a flush sleeps on a condition and not in 10 ms polls.
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
  rd_kafka_conf_set_background_event_cb(conf.get(), State::on_event);
  if (role.customise) {
    role.customise(conf.get());
  }

  state->handle.reset(rd_kafka_new(role.type, conf.get(), refusal.data(), refusal.size()));
  if (!state->handle) {
    return Error{fmt::format("cannot start a Kafka client: {}", settings.redact(refusal.data()))};
  }
  std::ignore = conf.release();  // The client has taken it.
  const Owned<rd_kafka_queue_t> main(rd_kafka_queue_get_main(state->handle.get()));
  const Owned<rd_kafka_queue_t> background(rd_kafka_queue_get_background(state->handle.get()));
  rd_kafka_queue_forward(main.get(), background.get());
  rd_kafka_set_log_queue(state->handle.get(), background.get());
  return KafkaClient(std::move(state));
}

KafkaClient::KafkaClient(std::unique_ptr<State> state) : state_(std::move(state)) {}
KafkaClient::KafkaClient(KafkaClient&&) noexcept = default;
KafkaClient& KafkaClient::operator=(KafkaClient&&) noexcept = default;
KafkaClient::~KafkaClient() = default;

rd_kafka_t* KafkaClient::get() const { return state_->handle.get(); }

Owned<rd_kafka_topic_t> KafkaClient::topic(const std::string& name) const {
  Owned<rd_kafka_topic_t> topic(rd_kafka_topic_new(get(), name.c_str(), nullptr));
  TEAMSKILL_CHECK(topic != nullptr);  // Only an overlong name fails, and names are checked first.
  return topic;
}

Error KafkaClient::failure(std::string_view action, rd_kafka_resp_err_t code,
                           std::string_view detail) const {
  std::string cause(detail.empty() ? rd_kafka_err2str(code) : detail);
  if (code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT ||
      code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    const std::scoped_lock lock(state_->mutex);
    const std::string& trouble = state_->connection_trouble;
    cause = state_->refused
                ? trouble
                : fmt::format("no answer from Kafka at {} ({}): check that it is running there",
                              state_->settings.brokers(), trouble.empty() ? cause : trouble);
  }
  return Error{state_->settings.redact(fmt::format("cannot {}: {}", action, cause))};
}

std::optional<Error> KafkaClient::failed_delivery() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->failed_delivery;
}

bool KafkaClient::was_refused() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->refused;
}

}  // namespace teamskill
