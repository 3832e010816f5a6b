#include "stream/kafka/group_member.h"

namespace teamskill {
namespace {

std::vector<std::string> topics_of(const rd_kafka_topic_partition_list_t& list) {
  std::vector<std::string> topics;
  for (const auto& partition : std::span(list.elems, list.cnt)) {
    topics.emplace_back(partition.topic);
  }
  return topics;
}

}  // namespace

Result<GroupMember> GroupMember::create(const KafkaSettings& settings,
                                        const MemberIdentity& identity) {
  // Six seconds is the shortest session that a broker allows by default. The others hear of a
  // death at their next heartbeat.
  ClientRole role{.type = RD_KAFKA_CONSUMER,
                  .defaults = {{"heartbeat.interval.ms", "500"}, {"session.timeout.ms", "6000"}},
                  .fixed = {{"client.id", identity.url},
                            {"enable.auto.commit", "false"},
                            {"group.id", identity.group},
                            {"partition.assignment.strategy", "cooperative-sticky"}},
                  .customise = [](rd_kafka_conf_t* conf) {
                    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_ERROR | RD_KAFKA_EVENT_REBALANCE);
                  }};
  if (!identity.instance.empty()) {
    role.defaults["group.instance.id"] = identity.instance;
  }
  auto client = KafkaClient::create(settings, role);
  TEAMSKILL_TRY(client);
  return GroupMember(std::move(*client));
}

GroupMember::GroupMember(KafkaClient client)
    : client_(std::move(client)), events_(rd_kafka_queue_get_consumer(client_.get())) {}

Status GroupMember::subscribe(const std::set<std::string>& topics) {
  const Owned<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(0));
  for (const std::string& topic : topics) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  }
  if (const auto code = rd_kafka_subscribe(client_.get(), list.get());
      code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return client_.failure("join the consumer group", code);
  }
  return {};
}

// Closing would not do: a member with an instance id keeps its place when it is closed.
void GroupMember::unsubscribe() { rd_kafka_unsubscribe(client_.get()); }

Result<std::optional<Rebalance>> GroupMember::poll(KafkaTimeout timeout) {
  const Owned<rd_kafka_event_t> event(rd_kafka_queue_poll(events_.get(), timeout.count()));
  const rd_kafka_event_type_t type = rd_kafka_event_type(event.get());
  if (type == RD_KAFKA_EVENT_ERROR) {
    return client_.failure("take part in the consumer group", rd_kafka_event_error(event.get()),
                           rd_kafka_event_error_string(event.get()));
  }
  if (type != RD_KAFKA_EVENT_REBALANCE) {
    return std::optional<Rebalance>();
  }

  Rebalance rebalance{.topics = topics_of(*rd_kafka_event_topic_partition_list(event.get()))};
  // The group's assignment stands whatever is passed here, and passing nothing fetches nothing.
  const Owned<rd_kafka_topic_partition_list_t> nothing(rd_kafka_topic_partition_list_new(0));
  Owned<rd_kafka_error_t> error;
  if (rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    error.reset(rd_kafka_incremental_assign(client_.get(), nothing.get()));
  } else {
    const bool lost = rd_kafka_assignment_lost(client_.get()) != 0;
    rebalance.kind = lost ? Rebalance::Kind::lost : Rebalance::Kind::revoked;
    error.reset(rd_kafka_incremental_unassign(client_.get(), nothing.get()));
  }
  if (error) {
    return client_.failure("follow a rebalance", rd_kafka_error_code(error.get()));
  }
  return std::optional(std::move(rebalance));
}

void GroupMember::commit(const std::string& topic, std::span<const Place> positions) {
  const Owned<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(0));
  for (const Place position : positions) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), position.partition)->offset =
        position.offset;
  }
  rd_kafka_commit(client_.get(), list.get(), /*async=*/1);
}

std::string GroupMember::id() const {
  char* text = rd_kafka_memberid(client_.get());
  std::string id = text == nullptr ? "" : text;
  rd_kafka_mem_free(client_.get(), text);
  return id;
}

bool GroupMember::is_fenced() const {
  ErrorText unused{};
  return rd_kafka_fatal_error(client_.get(), unused.data(), unused.size()) !=
         RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace teamskill
