#include "stream/service/bulletin.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace teamskill {
namespace {

std::vector<std::string> model_names(const PoolConfig& config) {
  std::vector<std::string> names;
  for (const ModelSpec& spec : config.models) {
    const auto model = make_model(spec);
    names.push_back(model ? (*model)->traits().name : spec.name);
  }
  return names;
}

std::vector<std::string_view> rejection_reasons(const PoolSettings& settings) {
  std::vector<std::string_view> reasons = settings.rejection_reasons;
  reasons.insert(reasons.end(), {"conflict", "void", "oversized"});
  return reasons;
}

PoolSizes sizes_of(const PoolSnapshot& snapshot) {
  const LadderSnapshot& ladder = snapshot.ladder();
  return {.seq = snapshot.totals.seq,
          .revision = snapshot.totals.revision,
          .players = ladder.totals().players,
          .player_table_bytes = ladder.player_table_bytes() + snapshot.roster->memory_bytes(),
          .subgroups = ladder.totals().subgroups,
          .duplicate_reach_matches = snapshot.duplicate_reach()};
}

}  // namespace

Bulletin::Bulletin(const std::string& pool, const PoolSettings& settings)
    : pool_(pool),
      reader_lead_max_(settings.reader_lead_max),
      probe_(pool, model_names(settings.pool), rejection_reasons(settings)) {}

void Bulletin::post_quietly(Committed committed) {
  probe_.sizes_measured(sizes_of(*committed.snapshot));
  // The old state is let go outside the lock, since that may free a whole pool.
  const std::scoped_lock lock(mutex_);
  std::swap(committed_, committed);
  std::erase_if(posted_, [](const Posted& posted) { return posted.snapshot.expired(); });
  posted_.push_back({committed_.snapshot, committed_.cursor.mark.effort});
}

void Bulletin::post_reset(Committed committed) {
  const auto snapshot = committed.snapshot;
  std::vector<std::string> models;
  models.reserve(snapshot->ladders.size());
  for (const auto& ladder : snapshot->ladders) models.push_back(ladder->model().traits().name);
  probe_.models_changed(models);
  {
    // What was posted before may be of a pool that has been replaced, and so grows no more.
    const std::scoped_lock lock(mutex_);
    posted_.clear();
  }
  post_quietly(std::move(committed));
  for (PoolObserver* observer : observers_) observer->pool_reset(snapshot);
}

void Bulletin::post_batch(const std::shared_ptr<const Batch>& batch, Committed committed) {
  post_quietly(std::move(committed));
  for (PoolObserver* observer : observers_) observer->batch_committed(batch);
}

void Bulletin::reveal() {
  const std::scoped_lock lock(mutex_);
  revealed_ = true;
}

void Bulletin::withdraw() {
  Committed old;
  {
    const std::scoped_lock lock(mutex_);
    std::swap(committed_, old);
    revealed_ = false;
  }
  if (!old.snapshot) return;
  probe_.sizes_measured({});
  probe_.lag_measured(0);
  for (PoolObserver* observer : observers_) observer->pool_reset(nullptr);
}

std::optional<Committed> Bulletin::committed() const {
  const std::scoped_lock lock(mutex_);
  return revealed_ ? std::optional(committed_) : std::nullopt;
}

std::shared_ptr<const PoolSnapshot> Bulletin::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return revealed_ ? committed_.snapshot : nullptr;
}

bool Bulletin::waits_for_reader() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(posted_, [this](const Posted& posted) {
    return posted.effort + reader_lead_max_ < committed_.cursor.mark.effort &&
           !posted.snapshot.expired();
  });
}

void Bulletin::set_state(PoolState state, const std::string& trouble) {
  std::unique_lock lock(mutex_);
  if (status_.state == state && status_.trouble == trouble) return;
  status_.state = state;
  status_.trouble = trouble;
  const Seq seq = committed_.cursor.mark.seq;
  lock.unlock();

  probe_.state_changed(state);
  const std::string_view word = pool_state_names[static_cast<std::size_t>(state)];
  if (state == PoolState::stopped) {
    spdlog::error("pool {} has stopped: {}", pool_, trouble);
  } else if (!trouble.empty()) {
    spdlog::warn("pool {} is {}: {}; trying again", pool_, word, trouble);
  } else if (state == PoolState::rating || state == PoolState::standby) {
    spdlog::info("pool {} is {}{} at seq {}", pool_, state == PoolState::standby ? "on " : "", word,
                 seq);
  } else {
    spdlog::info("pool {} is {}", pool_, word);
  }
}

void Bulletin::set_holder(std::string holder) {
  const std::scoped_lock lock(mutex_);
  status_.holder = std::move(holder);
}

PoolStatus Bulletin::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace teamskill
