#include "stream/kafka/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "stream/files/byte_stream.h"
#include "stream/kafka/handles.h"

namespace teamskill {
namespace {

constexpr std::size_t properties_bytes_max = std::size_t{1} << 20;

// A property that the guarantees rest on. Stating its one good value is allowed, because shared
// properties files often do.
struct Reserved {
  std::string_view key;
  std::string_view allowed;
  std::string_view reason;
};

constexpr std::array reserved{
    Reserved{"acks", "all", "a commit must be on every in-sync replica"},
    Reserved{"allow.auto.create.topics", "false", "such topics get unsafe settings"},
    Reserved{"auto.commit.enable", "false", "positions are stored in the journal"},
    Reserved{"auto.offset.reset", "error", "records would be skipped in silence"},
    Reserved{"delivery.report.only.error", "true", "only failures are awaited"},
    Reserved{"enable.auto.commit", "false", "positions are stored in the journal"},
    Reserved{"enable.idempotence", "true", "a retry would repeat records"},
    Reserved{"enable.partition.eof", "true", "an idle partition would stall the others"},
    Reserved{"group.id", "", "name the group with --group"},
    Reserved{"group.protocol", "classic", "its session timeout sets the time to fail over"},
    Reserved{"isolation.level", "read_committed", "aborted records would count"},
    Reserved{"partition.assignment.strategy", "cooperative-sticky", "pools would move needlessly"},
    Reserved{"partitioner", "murmur2_random", "a key must stay in its partition"},
    Reserved{"transactional.id", "", "each pool has its own, which fences an old owner"},
};

// librdkafka has two names for these. With one spelling, the later setting always wins.
std::string canonical_key(std::string key) {
  static const KafkaProperties aliases{{"compression.codec", "compression.type"},
                                       {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
                                       {"message.timeout.ms", "delivery.timeout.ms"},
                                       {"metadata.broker.list", "bootstrap.servers"},
                                       {"queue.buffering.max.ms", "linger.ms"},
                                       {"request.required.acks", "acks"},
                                       {"sasl.mechanisms", "sasl.mechanism"}};
  // kcat marks topic properties with this prefix, and librdkafka ignores it.
  if (key.starts_with("topic.") && !key.starts_with("topic.metadata.") &&
      key != "topic.blacklist") {
    key.erase(0, key.find('.') + 1);
  }
  const auto alias = aliases.find(key);
  return alias == aliases.end() ? key : alias->second;
}

bool is_secret(std::string_view key) {
  constexpr std::array words{"password", "passphrase", "secret",
                             "key.pem",  "jaas",       "bearer.config"};
  return std::ranges::any_of(words, [&](const char* word) { return key.contains(word); });
}

}  // namespace

Result<KafkaSettings> KafkaSettings::create(const std::string& brokers, const std::string& file,
                                            const std::vector<std::string>& assignments) {
  KafkaSettings settings;
  if (!file.empty()) {
    const auto text = read_text_file(file, properties_bytes_max);
    TEAMSKILL_TRY(text);
    std::istringstream lines(*text);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      boost::trim(line);
      if (!line.empty() && !line.starts_with('#')) {
        TEAMSKILL_TRY(settings.set(line, fmt::format("{}:{}", file, number)));
      }
    }
  }
  for (const std::string& assignment : assignments) {
    TEAMSKILL_TRY(settings.set(assignment, "-X"));
  }
  if (!brokers.empty()) {
    settings.properties_["bootstrap.servers"] = brokers;
  }
  return settings;
}

Status KafkaSettings::set(std::string_view assignment, std::string_view place) {
  const std::size_t equals = assignment.find('=');
  const std::string name = boost::trim_copy(std::string(assignment.substr(0, equals)));
  // The text is not repeated: it may be a password that has lost its key.
  if (equals == std::string_view::npos || name.find_first_of(" \t:") != std::string::npos) {
    return Error{fmt::format("{}: a Kafka property is written as key=value", place)};
  }
  const std::string key = canonical_key(name);
  const std::string value = boost::trim_left_copy(std::string(assignment.substr(equals + 1)));
  if (is_secret(key) && !value.empty()) {
    secrets_.push_back(value);
  }

  if (const auto* rule = std::ranges::find(reserved, key, &Reserved::key); rule != reserved.end()) {
    if (value == rule->allowed || (key == "acks" && value == "-1")) {
      return {};
    }
    return Error{fmt::format("{}: {} cannot be changed: {}", place, name, rule->reason)};
  }
  const Owned<rd_kafka_conf_t> trial(rd_kafka_conf_new());
  ErrorText refusal{};
  if (rd_kafka_conf_set(trial.get(), key.c_str(), value.c_str(), refusal.data(), refusal.size()) !=
      RD_KAFKA_CONF_OK) {
    return Error{fmt::format("{}: {}", place, redact(refusal.data()))};
  }
  properties_[key] = value;
  return {};
}

std::string KafkaSettings::get(const std::string& key, const std::string& otherwise) const {
  const auto found = properties_.find(key);
  return found == properties_.end() ? otherwise : found->second;
}

std::string KafkaSettings::redact(std::string_view text) const {
  std::string masked(text);
  for (const std::string& secret : secrets_) {
    boost::replace_all(masked, secret, "[redacted]");
  }
  return masked;
}

}  // namespace teamskill
