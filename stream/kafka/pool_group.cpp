#include "stream/kafka/pool_group.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <xxhash.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "stream/kafka/as_attempt.h"
#include "stream/kafka/consumer.h"
#include "stream/kafka/pool_topics.h"

namespace teamskill {
namespace {

constexpr KafkaTimeout poll_timeout{50};
constexpr std::chrono::seconds consult_interval{1};
// Pools that are offered together cost one rebalance, but one in trouble must not hold up the rest.
constexpr std::chrono::seconds offer_patience{3};
constexpr std::chrono::seconds goodbye_patience{2};

}  // namespace

Result<std::shared_ptr<PoolGroup>> PoolGroup::create(const KafkaSettings& settings,
                                                     std::string name) {
  auto admin = create_consumer(settings);
  TEAMSKILL_TRY(admin);
  return std::make_shared<PoolGroup>(settings, std::move(name), std::move(*admin));
}

PoolGroup::PoolGroup(KafkaSettings settings, std::string name, KafkaClient admin)
    : settings_(std::move(settings)),
      name_(std::move(name)),
      admin_(std::move(admin)),
      lookup_(settings_, name_) {}

PoolGroup::~PoolGroup() { leave(); }

void PoolGroup::add(const std::string& pool, PoolHandover handover) {
  const std::scoped_lock lock(mutex_);
  shares_[pool].handover = std::move(handover);
}

Status PoolGroup::start(const std::string& url, const std::string& place) {
  // A member that comes back is handed what it had, so with other pools it must be a new one.
  const std::string self =
      fmt::format("{} {} {}", url, place, fmt::join(std::views::keys(shares_), " "));
  const std::string instance =
      fmt::format("teamskill-{:016x}", XXH3_64bits(self.data(), self.size()));
  auto member = GroupMember::create(settings_, {name_, url, instance});
  TEAMSKILL_TRY(member);
  url_ = url;
  member_.emplace(std::move(*member));
  thread_ = std::thread([this] { run(); });
  return {};
}

void PoolGroup::leave() {
  {
    const std::scoped_lock lock(mutex_);
    leaving_ = true;
  }
  if (thread_.joinable()) {
    thread_.join();
  }
}

void PoolGroup::offer(const std::string& pool) {
  const std::scoped_lock lock(mutex_);
  shares_.at(pool).offered = true;
  first_offer_ = first_offer_.value_or(Clock::now());
}

Attempt<> PoolGroup::confirm_owner(const std::string& pool) {
  const auto view = as_attempt(lookup_.describe());
  TEAMSKILL_TRY(view);
  const std::scoped_lock lock(mutex_);
  if (!shares_.at(pool).assigned || !view->member_ids.contains(member_id_)) {
    return passing_fault(fmt::format("waiting for the group {} to say who owns {}", name(), pool));
  }
  return done;
}

void PoolGroup::report(const std::string& pool, std::span<const Place> positions) {
  const std::scoped_lock lock(mutex_);
  shares_.at(pool).unreported.assign(positions.begin(), positions.end());
}

void PoolGroup::run() {
  const auto is_leaving = [&] {
    const std::scoped_lock lock(mutex_);
    return leaving_;
  };
  Clock::time_point next_consultation;
  while (!is_leaving()) {
    update_subscription();
    const auto rebalance = member_->poll(poll_timeout);
    if (!rebalance) {
      warn_once(rebalance.error());
    } else if (*rebalance) {
      follow(**rebalance);
      next_consultation = {};
    } else if (Clock::now() >= next_consultation) {
      consult_coordinator();
      next_consultation = Clock::now() + consult_interval;
    }
    if (member_->is_fenced()) {
      replace_member();
    }
  }
  say_goodbye();
}

void PoolGroup::update_subscription() {
  std::set<std::string> journals;
  {
    const std::scoped_lock lock(mutex_);
    if (subscription_.size() == shares_.size()) {
      return;
    }
    for (const auto& [pool, share] : shares_) {
      if (share.offered) {
        journals.insert(topic_name(pool, Topic::journal));
      }
    }
    if (journals == subscription_ ||
        (journals.size() < shares_.size() && Clock::now() < *first_offer_ + offer_patience)) {
      return;
    }
  }
  if (const Status subscribed = member_->subscribe(journals); !subscribed) {
    warn_once(subscribed.error());
    return;
  }
  subscription_ = std::move(journals);
}

// A lost pool stays loaded, and readable, until a rebalance shows that someone else has it: when
// the broker is away every member loses its pools, and most get the same ones back.
void PoolGroup::follow(const Rebalance& rebalance) {
  const std::string member_id = member_->id();
  const std::scoped_lock lock(mutex_);
  member_id_ = member_id;
  for (auto& [pool, share] : shares_) {
    if (std::ranges::count(rebalance.topics, topic_name(pool, Topic::journal)) > 0) {
      share.assigned = rebalance.kind == Rebalance::Kind::assigned;
    }
    if (rebalance.kind == Rebalance::Kind::lost || share.assigned == share.owned) {
      continue;
    }
    share.owned = share.assigned;
    share.holder_url.reset();
    if (share.owned) {
      share.handover.own();
    } else {
      share.handover.disown({});
    }
  }
}

// A pool that was never owned is told nothing until another holder is known, so that a process
// does not report itself ready between the two rounds of a rebalance.
void PoolGroup::consult_coordinator() {
  {
    const std::scoped_lock lock(mutex_);
    const auto is_settled = [](const auto& entry) {
      return entry.second.owned && entry.second.unreported.empty();
    };
    if (subscription_.empty() || std::ranges::all_of(shares_, is_settled)) {
      return;
    }
  }
  const auto view = lookup_.describe();
  if (!view) {
    warn_once(view.error());
    return;
  }
  last_warning_.clear();
  const std::scoped_lock lock(mutex_);
  // A commit in the middle of a rebalance would cost this member its place.
  if (!view->stable || !view->member_ids.contains(member_id_)) {
    return;
  }
  commit_positions();
  for (auto& [pool, share] : shares_) {
    const auto holder = view->holder_urls.find(topic_name(pool, Topic::journal));
    if (!share.owned && holder != view->holder_urls.end() && holder->second != url_ &&
        holder->second != share.holder_url) {
      share.holder_url = holder->second;
      share.handover.disown(holder->second);
    }
  }
}

// The caller holds the lock.
void PoolGroup::commit_positions() {
  for (auto& [pool, share] : shares_) {
    if (share.assigned && !share.unreported.empty()) {
      member_->commit(pool, share.unreported);
    }
    share.unreported.clear();
  }
}

// Two processes that kept the same instance id would fence each other for ever.
void PoolGroup::replace_member() {
  follow({Rebalance::Kind::lost, {subscription_.begin(), subscription_.end()}});
  auto member = GroupMember::create(settings_, {name_, url_, {}});
  if (!member) {
    warn_once(member.error());
    return;
  }
  member_.reset();
  member_.emplace(std::move(*member));
  subscription_.clear();
}

void PoolGroup::say_goodbye() {
  const std::string member_id = member_->id();
  if (member_id.empty()) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    commit_positions();
  }
  member_->unsubscribe();
  for (const auto deadline = Clock::now() + goodbye_patience; Clock::now() < deadline;) {
    std::ignore = member_->poll(poll_timeout);
    const auto view = lookup_.describe();
    if (!view || !view->member_ids.contains(member_id)) {
      return;
    }
  }
}

void PoolGroup::warn_once(const Error& error) {
  if (std::exchange(last_warning_, error.message) != error.message) {
    spdlog::warn("{}", error.message);
  }
}

}  // namespace teamskill
