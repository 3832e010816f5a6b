#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "stream/kafka/client.h"

namespace teamskill {

// A group as its coordinator sees it.
struct GroupView {
  bool stable = false;
  std::set<std::string> member_ids;
  std::map<std::string, std::string> holder_urls;  // By topic; known only while it is stable.
};

// Asks a group's coordinator about it. Any thread may use it.
//
// librdkafka frees such a request twice if it times out and the coordinator turns up later (its
// issue 4605). So the request is given no timeout to speak of, and one that we tire of is ended by
// destroying its client, which is why that is not shared with other work.
class GroupLookup {
 public:
  GroupLookup(KafkaSettings settings, std::string group)
      : settings_(std::move(settings)), group_(std::move(group)) {}

  Result<GroupView> describe();

 private:
  Result<std::shared_ptr<KafkaClient>> client();

  const KafkaSettings settings_;
  const std::string group_;
  std::mutex mutex_;
  std::shared_ptr<KafkaClient> client_;
};

}  // namespace teamskill
