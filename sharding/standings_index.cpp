#include "sharding/standings_index.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "sharding/turns.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Aims at a twelfth of a core, or less. It gives more to keep the lag within a second, but never
// more than a quarter: beyond that, rating matters more than fresh ranks.
Clock::duration rest_after(Clock::duration work) {
  const Clock::duration wanted = std::max<Clock::duration>(11 * work, 400ms);
  return std::max(std::min<Clock::duration>(wanted, 900ms - 2 * work), 3 * work);
}

}  // namespace

StandingsIndex::StandingsIndex(std::uint32_t min_matches)
    : min_matches_(min_matches), thread_([this] { run(); }) {}

StandingsIndex::~StandingsIndex() {
  const std::scoped_lock lock(work_mutex_);
  stopping_ = true;
  work_changed_.notify_one();
}

void StandingsIndex::reset(CommittedLadder now) {
  const std::scoped_lock lock(work_mutex_, published_mutex_);
  published_.reset();
  latest_ = std::move(now);
  changes_ = {};
  modes_.reset();
  ++resets_;
  ++noted_;
  hurry_ = true;
  work_changed_.notify_one();
}

void StandingsIndex::add(const MatchList& list, const Rated& rated, CommittedLadder after) {
  const std::scoped_lock lock(work_mutex_);
  const bool was_idle = !has_work();
  changes_.note(list, rated, after.ladder->model(), modes_, min_matches_);
  latest_ = std::move(after);
  ++noted_;
  if (was_idle) work_changed_.notify_one();
}

std::shared_ptr<const LadderStandings> StandingsIndex::standings(
    LabelNumber mode, std::chrono::milliseconds patience) {
  const auto is_usable = [&] { return published_ && published_->leaderboards.contains(mode); };
  {
    const std::scoped_lock lock(published_mutex_);
    if (is_usable() && published_->roster->size() > prompt_players_max) return published_;
  }
  std::unique_lock lock(work_mutex_);
  if (mode != overall && !modes_[mode]) {
    modes_.set(mode);
    ++noted_;
  }
  if (has_work()) {
    hurry_ = true;
    work_changed_.notify_one();
  }
  const std::uint64_t wanted = noted_;
  published_changed_.wait_for(lock, patience, [&] { return indexed_ >= wanted && is_usable(); });
  return is_usable() ? published_ : nullptr;
}

void StandingsIndex::run() {
  make_thread_courteous();
  std::optional<StandingsBuilder> builder;
  std::uint64_t builder_resets = 0;
  StandingChanges changes;
  std::unique_lock lock(work_mutex_);
  while (!stopping_) {
    const bool was_reset = builder_resets != resets_;
    if (!was_reset && !has_work()) {
      work_changed_.wait(lock);
      continue;
    }
    CommittedLadder now = latest_;
    const ModeSet modes = modes_;
    const std::uint64_t noted = noted_;
    builder_resets = resets_;
    hurry_ = false;
    std::swap(changes, changes_);
    // Reading the whole ladder is rare, and says nothing of how long the next step will take.
    const bool is_routine = published_ && published_->leaderboards.size() == modes.count() + 1;
    lock.unlock();

    const Clock::time_point start = Clock::now();
    if (was_reset || !builder) builder.emplace(min_matches_);
    std::shared_ptr<const LadderStandings> standings =
        now.ladder ? builder->advance(std::move(now), changes, modes) : nullptr;
    changes.clear();
    const Clock::duration work = is_routine ? Clock::now() - start : 0s;

    lock.lock();
    if (builder_resets != resets_) continue;
    {
      const std::scoped_lock publishing(published_mutex_);
      published_ = std::move(standings);
    }
    indexed_ = noted;
    published_changed_.notify_all();
    work_changed_.wait_for(lock, rest_after(work), [&] { return hurry_ || stopping_; });
  }
}

}  // namespace teamskill
