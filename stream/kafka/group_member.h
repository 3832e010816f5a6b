// The requests of Kafka's group protocol that pools are shared out with.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "stream/batch.h"
#include "stream/kafka/client.h"

namespace teamskill {

struct MemberIdentity {
  std::string group;
  std::string url;  // Where this instance's API is, for the other members to pass on.
  // The same after a restart, which then gets its topics back without waiting for the old session
  // to expire. May be empty.
  std::string instance;
};

struct Rebalance {
  enum class Kind : std::uint8_t {
    assigned,  // Ends every rebalance, even one that adds nothing.
    revoked,
    lost,  // The session has expired. Another member may have the topics, or there may be none.
  };

  Kind kind = Kind::assigned;
  std::vector<std::string> topics;
};

// A member that is assigned one-partition topics as tokens, and never reads them.
// One thread at a time may use it.
class GroupMember {
 public:
  static Result<GroupMember> create(const KafkaSettings& settings, const MemberIdentity& identity);

  Status subscribe(const std::set<std::string>& topics);
  // Starts to leave the group; polling finishes it.
  void unsubscribe();
  Result<std::optional<Rebalance>> poll(KafkaTimeout timeout);
  // Stores offsets with the group, for any topic, without waiting.
  void commit(const std::string& topic, std::span<const Place> positions);

  std::string id() const;
  // Another process has joined as the same instance, and this member is of no further use.
  bool is_fenced() const;

 private:
  explicit GroupMember(KafkaClient client);

  KafkaClient client_;
  Owned<rd_kafka_queue_t> events_;
};

}  // namespace teamskill
