#include "stream/kafka/cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <thread>

namespace teamskill {
namespace {

constexpr std::size_t topic_name_bytes_max = 249;
constexpr std::chrono::milliseconds new_topic_poll_interval{20};

std::string_view text_or_empty(const char* text) { return text == nullptr ? "" : text; }

Status create_topic(const KafkaClient& client, const TopicSpec& topic) {
  const std::string action = fmt::format("create the topic {}", topic.name);
  ErrorText refusal{};
  const Owned<rd_kafka_NewTopic_t> request(rd_kafka_NewTopic_new(
      topic.name.c_str(), topic.partitions, topic.replicas, refusal.data(), refusal.size()));
  if (!request) {
    return client.failure(action, RD_KAFKA_RESP_ERR__INVALID_ARG, refusal.data());
  }
  for (const auto& [key, value] : topic.config) {
    rd_kafka_NewTopic_set_config(request.get(), key.c_str(), value.c_str());
  }
  const auto answer = ask_cluster(client, action, [&](const auto* options, auto* queue) {
    rd_kafka_NewTopic_t* topics = request.get();
    rd_kafka_CreateTopics(client.get(), &topics, 1, options, queue);
  });
  TEAMSKILL_TRY(answer);
  std::size_t count = 0;
  const rd_kafka_topic_result_t* result = *rd_kafka_CreateTopics_result_topics(
      rd_kafka_event_CreateTopics_result(answer->get()), &count);
  const rd_kafka_resp_err_t code = rd_kafka_topic_result_error(result);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR && code != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
    return client.failure(action, code, text_or_empty(rd_kafka_topic_result_error_string(result)));
  }
  return {};
}

}  // namespace

Status check_topic_name(std::string_view name, std::size_t suffix_bytes) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  const std::size_t bytes_max = topic_name_bytes_max - suffix_bytes;
  if (name.empty() || name == "." || name == ".." || name.size() > bytes_max ||
      !std::ranges::all_of(name, allowed)) {
    return Error{fmt::format(
        "\"{}\" is no topic name: use 1 to {} letters, digits, '.', '_' or '-'", name, bytes_max)};
  }
  return {};
}

Result<Owned<rd_kafka_event_t>> ask_cluster(const KafkaClient& client, std::string_view action,
                                            const ClusterRequest& request, KafkaTimeout timeout) {
  const Owned<rd_kafka_AdminOptions_t> options(
      rd_kafka_AdminOptions_new(client.get(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), timeout.count(), nullptr, 0);
  const Owned<rd_kafka_queue_t> queue(rd_kafka_queue_new(client.get()));
  request(options.get(), queue.get());
  Owned<rd_kafka_event_t> answer(rd_kafka_queue_poll(queue.get(), timeout.count()));
  if (!answer) return client.failure(action, RD_KAFKA_RESP_ERR__TIMED_OUT);
  if (const auto code = rd_kafka_event_error(answer.get()); code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client.failure(action, code, rd_kafka_event_error_string(answer.get()));
  }
  return answer;
}

Result<TopicShape> topic_shape(const KafkaClient& client, const std::string& topic,
                               KafkaTimeout timeout) {
  const std::string action = fmt::format("look up the topic {}", topic);
  const rd_kafka_metadata_t* answer = nullptr;
  if (const auto code =
          rd_kafka_metadata(client.get(), 0, client.topic(topic).get(), &answer, timeout.count());
      code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client.failure(action, code);
  }
  const Owned<const rd_kafka_metadata_t> metadata(answer);
  TopicShape shape{.brokers = metadata->broker_cnt};
  for (const auto& found : std::span(metadata->topics, metadata->topic_cnt)) {
    if (found.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
      continue;
    }
    if (found.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return client.failure(action, found.err);
    }
    shape.partitions = found.partition_cnt;
    shape.replicas = found.partition_cnt > 0 ? found.partitions->replica_cnt : 0;
  }
  return shape;
}

Result<TopicShape> ensure_topic(const KafkaClient& client, const TopicSpec& topic) {
  auto shape = topic_shape(client, topic.name);
  if (!shape || shape->partitions > 0) {
    return shape;
  }
  TEAMSKILL_TRY(create_topic(client, topic));
  // Brokers learn of a new topic a moment after the controller has answered.
  const auto deadline = std::chrono::steady_clock::now() + request_timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    shape = topic_shape(client, topic.name);
    if (shape && shape->partitions > 0) {
      return shape;
    }
    std::this_thread::sleep_for(new_topic_poll_interval);
  }
  return Error{fmt::format("the topic {} was created but has not appeared", topic.name)};
}

Result<KafkaProperties> topic_config(const KafkaClient& client, const std::string& topic) {
  const std::string action = fmt::format("read the settings of the topic {}", topic);
  const Owned<rd_kafka_ConfigResource_t> request(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  const auto answer = ask_cluster(client, action, [&](const auto* options, auto* queue) {
    rd_kafka_ConfigResource_t* resources = request.get();
    rd_kafka_DescribeConfigs(client.get(), &resources, 1, options, queue);
  });
  TEAMSKILL_TRY(answer);
  std::size_t count = 0;
  const rd_kafka_ConfigResource_t* result = *rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(answer->get()), &count);
  if (const auto code = rd_kafka_ConfigResource_error(result); code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client.failure(action, code);
  }
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(result, &count);
  KafkaProperties config;
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    config[rd_kafka_ConfigEntry_name(entry)] = text_or_empty(rd_kafka_ConfigEntry_value(entry));
  }
  return config;
}

Result<OffsetRange> offset_range(const KafkaClient& client, const std::string& topic,
                                 std::int32_t partition) {
  OffsetRange range;
  const auto ask = [&] {
    return rd_kafka_query_watermark_offsets(client.get(), topic.c_str(), partition, &range.first,
                                            &range.end, request_timeout.count());
  };
  rd_kafka_resp_err_t code = ask();
  // A new partition is listed a moment before its leader serves it.
  for (const auto deadline = std::chrono::steady_clock::now() + probe_timeout;
       code == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION &&
       std::chrono::steady_clock::now() < deadline;
       code = ask()) {
    std::this_thread::sleep_for(new_topic_poll_interval);
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client.failure(fmt::format("find the end of {} partition {}", topic, partition), code);
  }
  return range;
}

Status delete_records_before(const KafkaClient& client, const std::string& topic,
                             std::int32_t partition, std::int64_t offset) {
  const std::string action = fmt::format("delete old records of the topic {}", topic);
  const Owned<rd_kafka_topic_partition_list_t> places(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(places.get(), topic.c_str(), partition)->offset = offset;
  const Owned<rd_kafka_DeleteRecords_t> request(rd_kafka_DeleteRecords_new(places.get()));
  const auto answer = ask_cluster(client, action, [&](const auto* options, auto* queue) {
    rd_kafka_DeleteRecords_t* requests = request.get();
    rd_kafka_DeleteRecords(client.get(), &requests, 1, options, queue);
  });
  TEAMSKILL_TRY(answer);
  const rd_kafka_resp_err_t code =
      rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(answer->get()))
          ->elems->err;
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client.failure(action, code);
  }
  return {};
}

}  // namespace teamskill
