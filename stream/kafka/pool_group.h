#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "stream/kafka/group_lookup.h"
#include "stream/kafka/group_member.h"
#include "stream/storage/fault.h"

namespace teamskill {

// Called from the group's thread. Neither may wait.
struct PoolHandover {
  std::function<void()> own;
  std::function<void(std::string holder_url)> disown;  // Again whenever the holder changes.
};

// This process's place among those that share out the pools. Whoever is assigned a pool's journal
// topic owns the pool. That decides only who should write; the transactional id decides who can.
// Any thread may call any method.
class PoolGroup {
 public:
  // Does not wait for a broker.
  static Result<std::shared_ptr<PoolGroup>> create(const KafkaSettings& settings, std::string name);
  PoolGroup(KafkaSettings settings, std::string name, KafkaClient admin);
  ~PoolGroup();

  // Every pool is added before `start`, and its handover must stay callable until `leave`.
  void add(const std::string& pool, PoolHandover handover);
  // `url` is what the others give out for this process. `place` is any text that is the same after
  // a restart, and differs between processes that run at once.
  Status start(const std::string& url, const std::string& place);
  // Hands the pools to the other members at once, without calling `disown`.
  void leave();

  // The pool's topics are ready, so it can be asked for.
  void offer(const std::string& pool);
  // Asks the coordinator, because a process that was paused does not know what it has lost.
  Attempt<> confirm_owner(const std::string& pool);
  // These reach the group within a second or so, for lag monitors.
  void report(const std::string& pool, std::span<const Place> positions);

  const std::string& name() const { return name_; }
  const KafkaSettings& settings() const { return settings_; }
  // A client for questions to the cluster, which the pools share.
  const KafkaClient& admin() const { return admin_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Share {
    PoolHandover handover;
    bool offered = false;
    bool assigned = false;
    std::vector<Place> unreported;
    // What the pool was last told.
    bool owned = false;
    std::optional<std::string> holder_url;
  };

  void run();
  void update_subscription();
  void follow(const Rebalance& rebalance);
  void consult_coordinator();
  void commit_positions();
  void replace_member();
  void say_goodbye();
  void warn_once(const Error& error);

  const KafkaSettings settings_;
  const std::string name_;
  const KafkaClient admin_;
  GroupLookup lookup_;

  // Only the group's thread uses these.
  std::string url_;
  std::optional<GroupMember> member_;
  std::set<std::string> subscription_;
  std::string last_warning_;

  std::mutex mutex_;
  std::map<std::string, Share> shares_;  // By pool.
  std::optional<Clock::time_point> first_offer_;
  std::string member_id_;
  bool leaving_ = false;

  std::thread thread_;
};

}  // namespace teamskill
