#include "stream/kafka/pool_topics.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "stream/kafka/as_attempt.h"
#include "stream/kafka/producer.h"

namespace teamskill {
namespace {

constexpr std::string_view checkpoints_suffix = ".checkpoints";  // The longest.
constexpr int replicas_wanted = 3;
constexpr std::size_t request_bytes_max = std::size_t{2} << 20;
constexpr std::size_t record_framing_bytes = 1024;
// librdkafka's default `batch.size`. A topic's size limit applies to whole batches.
constexpr std::size_t produced_batch_bytes = 1'000'000;
static_assert(stored_record_bytes_max + record_framing_bytes <= produced_batch_bytes);

// What a kind of topic is created with, and must keep.
struct Needs {
  KafkaProperties config{};
  std::string_view otherwise{};  // What other values would do.
  int partitions = 0;            // 0 if any number will do.
};

Needs kept_for_good(int partitions) {
  return {{{"cleanup.policy", "delete"}, {"retention.bytes", "-1"}, {"retention.ms", "-1"}},
          "Kafka would delete records that recovery needs",
          partitions};
}

Needs compacted(int partitions) {
  return {{{"cleanup.policy", "compact"}},
          "Kafka would not keep just the latest record of each key",
          partitions};
}

Needs needs_of(Topic topic) {
  switch (topic) {
    case Topic::journal:
      return kept_for_good(1);
    case Topic::names:
      return compacted(1);
    case Topic::skills:
    case Topic::subgroups:
      return compacted(0);
    default:
      return {};
  }
}

std::size_t to_size(const std::string& digits) {
  return std::strtoull(digits.c_str(), nullptr, 10);
}

struct FoundTopic {
  int partitions = 0;
  std::size_t message_bytes_max = 0;
};

TopicSpec spec_of(TopicSpec spec, std::string name, const Needs& needs) {
  spec.name = std::move(name);
  spec.partitions = std::max(needs.partitions, 1);
  spec.config.insert(needs.config.begin(), needs.config.end());
  if (needs.config == compacted(0).config) {
    // By default a quiet topic is never compacted, and would keep an erased player for good.
    spec.config["max.compaction.lag.ms"] = "86400000";
  }
  return spec;
}

Attempt<FoundTopic> prepare_topic(const KafkaClient& admin, const TopicSpec& common,
                                  const std::string& name, const Needs& needs) {
  const auto shape = as_attempt(ensure_topic(admin, spec_of(common, name, needs)));
  TEAMSKILL_TRY(shape);
  if (needs.partitions != 0 && shape->partitions != needs.partitions) {
    return lasting_fault(fmt::format("the topic {} has {} partitions, and must have {}", name,
                                     shape->partitions, needs.partitions));
  }
  auto config = as_attempt(topic_config(admin, name));
  TEAMSKILL_TRY(config);
  for (const auto& [key, value] : needs.config) {
    if ((*config)[key] != value) {
      return lasting_fault(fmt::format("the topic {} has {}={}, so {}: set it to {}", name, key,
                                       (*config)[key], needs.otherwise, value));
    }
  }
  const std::size_t message_bytes_max = to_size((*config)["max.message.bytes"]);
  if (message_bytes_max < produced_batch_bytes) {
    return lasting_fault(fmt::format("the topic {} has max.message.bytes={}: set it to {} or more",
                                     name, message_bytes_max, produced_batch_bytes));
  }
  if (shape->replicas > 1 && (*config)["unclean.leader.election.enable"] == "true") {
    spdlog::warn("the topic {} allows unclean leader election, which can lose committed matches",
                 name);
  }
  return FoundTopic{shape->partitions, message_bytes_max};
}

}  // namespace

std::string topic_name(std::string_view pool, Topic topic) {
  return fmt::format("{}.{}", pool, topic_suffixes[static_cast<std::size_t>(topic)]);
}

std::string checkpoints_topic(std::string_view pool) {
  return fmt::format("{}{}", pool, checkpoints_suffix);
}

Status check_pool_names(std::span<const std::string> pools) {
  std::set<std::string> used;
  for (const std::string& pool : pools) {
    TEAMSKILL_TRY(check_topic_name(pool, checkpoints_suffix.size()));
    used.insert(checkpoints_topic(pool));
    for (std::size_t i = 0; i < topic_suffixes.size(); ++i) {
      used.insert(topic_name(pool, static_cast<Topic>(i)));
    }
  }
  for (const std::string& pool : pools) {
    if (!used.insert(pool).second) {
      return Error{fmt::format("the topic {} is named twice, or is another pool's output", pool)};
    }
  }
  return {};
}

Result<TopicShape> input_shape(const KafkaClient& client, const std::string& pool) {
  auto shape = topic_shape(client, pool, probe_timeout);
  if (shape && shape->partitions == 0) {
    return Error{fmt::format("the topic {} does not exist: create it, or check --topic", pool)};
  }
  return shape;
}

Attempt<TopicLimits> prepare_topics(const KafkaClient& admin, const KafkaSettings& settings,
                                    const std::string& pool) {
  const auto input = as_attempt(input_shape(admin, pool));
  TEAMSKILL_TRY(input);
  const std::string message_bytes =
      settings.get("message.max.bytes", std::to_string(kafka_record_bytes_max));
  // Brokers that are down are not counted, so the input topic is a second witness.
  TopicSpec common{.name = {},
                   .replicas = std::max(input->replicas, std::min(input->brokers, replicas_wanted)),
                   .config = {{"max.message.bytes", message_bytes}}};
  if (common.replicas >= replicas_wanted) {
    common.config["min.insync.replicas"] = "2";
  }

  TopicLimits limits{.request_bytes = std::min(request_bytes_max,
                                               to_size(settings.get("batch.size", message_bytes)))};
  std::size_t output_bytes_max = to_size(message_bytes);
  for (std::size_t i = 0; i < topic_suffixes.size(); ++i) {
    const auto topic = static_cast<Topic>(i);
    const auto found = prepare_topic(admin, common, topic_name(pool, topic), needs_of(topic));
    TEAMSKILL_TRY(found);
    limits.partitions[i] = found->partitions;
    limits.request_bytes = std::min(limits.request_bytes, found->message_bytes_max);
    // The records of the other topics do not grow with a match.
    if (topic == Topic::rated || topic == Topic::subgroups || topic == Topic::rejected) {
      output_bytes_max = std::min(output_bytes_max, found->message_bytes_max);
    }
  }
  TEAMSKILL_TRY(prepare_topic(admin, common, checkpoints_topic(pool), kept_for_good(2)));
  limits.record_bytes_max = output_bytes_max - record_framing_bytes;
  return limits;
}

}  // namespace teamskill
