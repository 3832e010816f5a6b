#include "stream/kafka/group_lookup.h"

#include <fmt/format.h>

#include <span>

#include "stream/kafka/cluster.h"

namespace teamskill {
namespace {

constexpr KafkaTimeout longest_timeout = std::chrono::hours(1);  // That librdkafka accepts.

Result<GroupView> describe_group(const KafkaClient& admin, const std::string& group) {
  const std::string action = fmt::format("look up the group {}", group);
  const auto request = [&](auto* options, auto* queue) {
    rd_kafka_AdminOptions_set_request_timeout(options, longest_timeout.count(), nullptr, 0);
    const char* name = group.c_str();
    rd_kafka_DescribeConsumerGroups(admin.get(), &name, 1, options, queue);
  };
  const auto answer = ask_cluster(admin, action, request, probe_timeout);
  TEAMSKILL_TRY(answer);
  std::size_t count = 0;
  const rd_kafka_ConsumerGroupDescription_t* description =
      *rd_kafka_DescribeConsumerGroups_result_groups(
          rd_kafka_event_DescribeConsumerGroups_result(answer->get()), &count);
  if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(description)) {
    return admin.failure(action, rd_kafka_error_code(error));
  }

  GroupView view;
  view.stable =
      rd_kafka_ConsumerGroupDescription_state(description) == RD_KAFKA_CONSUMER_GROUP_STATE_STABLE;
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(description); ++i) {
    const auto* member = rd_kafka_ConsumerGroupDescription_member(description, i);
    view.member_ids.insert(rd_kafka_MemberDescription_consumer_id(member));
    const auto* held =
        rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));
    if (view.stable && held != nullptr) {
      for (const auto& partition : std::span(held->elems, held->cnt)) {
        view.holder_urls[partition.topic] = rd_kafka_MemberDescription_client_id(member);
      }
    }
  }
  return view;
}

}  // namespace

Result<std::shared_ptr<KafkaClient>> GroupLookup::client() {
  const std::scoped_lock lock(mutex_);
  if (!client_) {
    auto created = KafkaClient::create(settings_, {.type = RD_KAFKA_CONSUMER});
    TEAMSKILL_TRY(created);
    client_ = std::make_shared<KafkaClient>(std::move(*created));
  }
  return client_;
}

Result<GroupView> GroupLookup::describe() {
  const auto used = client();
  TEAMSKILL_TRY(used);
  auto view = describe_group(**used, group_);
  const std::scoped_lock lock(mutex_);
  if (!view && client_ == *used) client_.reset();
  return view;
}

}  // namespace teamskill
