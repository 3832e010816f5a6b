#include "stream/service/runner.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "stream/service/batch_output.h"
#include "stream/service/takeover.h"

namespace teamskill {
namespace {

constexpr TimeMs positions_note_ms = 5000;

}  // namespace

Runner::Runner(PoolContext& context)
    : context_(context), workers_(make_workers(context.settings.workers)), pipeline_(*workers_) {}

Runner::~Runner() {
  if (committer_) committer_->abandon();
}

void Runner::wake() {
  driver_signal.raise();
  context_.transport.wake();
}

void Runner::set_role(Role role) {
  role_ = role;
  wake();
}

void Runner::begin_draining() {
  context_.draining = true;
  wake();
}

std::shared_ptr<Committer> Runner::committer() const {
  const std::scoped_lock lock(committer_mutex_);
  return committer_;
}

Runner::Wait Runner::step() {
  if (pauses_wanted_ > 0) return Wait::signal;
  const std::scoped_lock lock(step_mutex_);
  if (stopped_) return Wait::ended;
  const auto wait = advance();
  return wait ? *wait : recover_from(wait.error());
}

Attempt<Runner::Wait> Runner::advance() {
  if (committer_) return lead();
  if (context_.draining) return Wait::ended;
  if (!prepared_) TEAMSKILL_TRY(context_.transport.prepare());
  prepared_ = true;

  // While the role is undecided the pool loads, so that it is warm if it comes here.
  if (role_ == Role::other && !context_.settings.standby) {
    if (follower_) unload();
    context_.bulletin.set_state(PoolState::unassigned);
    return Wait::signal;
  }
  if (follower_) return follow();

  if (context_.bulletin.status().state != PoolState::loading) {
    context_.bulletin.set_state(PoolState::loading);
  }
  auto loaded = Follower::load(context_, *workers_);
  TEAMSKILL_TRY(loaded);
  follower_ = std::move(*loaded);
  return Wait::nothing;
}

Attempt<Runner::Wait> Runner::follow() {
  if (context_.bulletin.waits_for_reader()) return Wait::journal;
  const auto progress = follower_->advance();
  TEAMSKILL_TRY(progress);
  if (*progress == Follower::Progress::moved) return Wait::nothing;

  // Before fencing, so that a process that would be refused never disturbs the owner.
  TEAMSKILL_TRY(configuration_to_journal(context_, follower_->working()));
  const Role role = role_;
  if (role == Role::owner) {
    TEAMSKILL_TRY(take_over());
    return Wait::nothing;
  }
  caught_up_ = caught_up_ || *progress == Follower::Progress::at_end;
  const bool standing_by = caught_up_ && role == Role::other && context_.settings.standby;
  if (standing_by) context_.bulletin.reveal();
  context_.bulletin.set_state(standing_by ? PoolState::standby : PoolState::loading);
  return Wait::journal;
}

Attempt<> Runner::take_over() {
  TEAMSKILL_TRY(context_.transport.fence());
  TEAMSKILL_TRY(read_to_end(*follower_));
  WorkingPool& working = follower_->working();
  auto configuration = configuration_to_journal(context_, working);
  TEAMSKILL_TRY(configuration);

  auto committer = std::make_shared<Committer>(context_, working.committed(), follower_->names(),
                                               follower_->journal_offset(), [this](bool failed) {
                                                 driver_signal.raise();
                                                 commit_signal.raise();
                                                 if (failed) context_.transport.wake();
                                               });
  follower_->close();
  working.published = nullptr;
  if (configuration->has_value()) {
    PoolCommand command{std::move(**configuration), context_.clock()};
    if (const Status applied = apply_command(working.pool, command); !applied) {
      return lasting_fault(applied.error().message);
    }
    if (command.revises()) ++working.pool.totals().revision;
    committer->push({std::move(command), working.pool.snapshot()});
  }
  positions_ = working.cursor.positions;
  input_sought_ = false;
  caught_up_ = true;
  context_.bulletin.reveal();
  {
    const std::scoped_lock lock(committer_mutex_);
    committer_ = std::move(committer);
  }
  return committer_->flush();
}

Attempt<Runner::Wait> Runner::lead() {
  const bool leaving = context_.draining || role_ != Role::owner;
  if (const auto fault = committer_->fault()) {
    // Settling a commit in doubt means fencing, which only the owner may do.
    if (role_ != Role::owner && fault->kind == Fault::Kind::passing) {
      return Fault{Fault::Kind::fenced, "the pool moved while a commit was in doubt"};
    }
    if (fault->kind != Fault::Kind::passing) return *fault;
    context_.bulletin.set_state(PoolState::stalled, fault->message);
    context_.bulletin.probe().lag_measured(context_.transport.unread_input());
    if (!leaving) return Wait::signal;
  }
  if (!leaving) return rate();
  TEAMSKILL_TRY(hand_back());
  return Wait::nothing;
}

Attempt<> Runner::hand_back() {
  if (auto finished = committer_->finish(); !finished) {
    return Fault{Fault::Kind::fenced, finished.error().message};
  }
  // Another thread may have sent one more note meanwhile, and not learnt how it ended.
  committer_->abandon();
  if (!committer_->is_idle()) return Fault{Fault::Kind::fenced, "the pool moved during a commit"};
  end_ownership();
  const Committed last = *context_.bulletin.committed();
  WorkingPool& working = follower_->working();
  working.ledger = last.ledger;
  working.cursor = last.cursor;
  working.published = last.published;
  working.unverifiable = false;
  return done;
}

Attempt<> Runner::seek_input() {
  const auto extents = context_.transport.input_extents();
  TEAMSKILL_TRY(extents);
  TEAMSKILL_TRY(fit_positions(context_, *extents, positions_));
  TEAMSKILL_TRY(context_.transport.seek_input(places_of(positions_)));
  input_sought_ = true;
  return done;
}

Attempt<Runner::Wait> Runner::rate() {
  if (!input_sought_) TEAMSKILL_TRY(seek_input());
  Transport& transport = context_.transport;
  const std::size_t record_bytes_max = transport.record_bytes_max();
  std::optional<Fault> unread;
  Wait wait = Wait::signal;
  const auto is_wanted = [this] {
    return !context_.draining && role_ == Role::owner && pauses_wanted_ == 0;
  };

  PipelineEnds ends;
  ends.read = [&](Batch& batch) {
    if (!is_wanted() || !committer_->has_room() || context_.bulletin.waits_for_reader()) {
      return false;
    }
    if (const auto read = transport.read_input(batch); !read) {
      unread = read.error();
      return false;
    }
    context_.bulletin.set_state(PoolState::rating);
    context_.bulletin.probe().lag_measured(transport.unread_input());
    if (batch.events.empty()) {
      wait = Wait::input;
      return false;
    }
    BatchOutput& output = output_of(batch);
    output.input_bytes = 0;
    for (const RawEvent& event : batch.events) {
      positions_[event.place.partition] = event.place.offset + 1;
      output.input_bytes += event.bytes.size();
    }
    output.positions = positions_;
    return true;
  };
  ends.decode = [&](Batch& batch) {
    context_.settings.decode(batch);
    if (record_bytes_max > 0) reject_unpublishable(batch, record_bytes_max);
  };
  ends.encode = [&](Batch& batch) { encode_output(batch, record_bytes_max > 0); };
  ends.commit = [&](const std::shared_ptr<Batch>& batch) {
    committer_->push(batch);
    commit_signal.raise();
    return true;
  };
  ends.detail = Detail::full;
  ends.take_snapshots = true;
  ends.now = context_.clock();
  pipeline_.run(follower_->working().pool, ends);

  if (unread) {
    input_sought_ = false;
    return *unread;
  }
  if (wait == Wait::input) note_input_reached();
  return wait;
}

// Without this, markers at the end of a quiet partition would look like a gap once they expired.
void Runner::note_input_reached() {
  const TimeMs now = context_.clock();
  if (positions_noted_ != no_time && now - positions_noted_ < positions_note_ms) return;
  positions_noted_ = now;
  const Positions before = positions_;
  for (const Place& place : context_.transport.input_reached()) {
    std::int64_t& position = positions_[place.partition];
    position = std::max(position, place.offset);
  }
  if (positions_ == before) return;
  committer_->push({.command = {Note{}}, .positions = positions_});
  commit_signal.raise();
}

// A follower that fell behind the horizon needs only a newer checkpoint. Real damage shows again,
// so each checkpoint earns one more load.
bool Runner::may_be_overtaken() {
  CheckpointStore* shared = context_.transport.shared_checkpoints();
  if (committer_ || !prepared_ || shared == nullptr) return false;
  const auto ids = shared->list();
  if (!ids) return ids.error().kind == Fault::Kind::passing;
  const CheckpointId newest = ids->empty() ? CheckpointId{} : std::ranges::max(*ids);
  if (follower_ && newest.entry <= follower_->working().cursor.entry) return false;
  return std::exchange(reloaded_for_, newest) != newest;
}

Runner::Wait Runner::recover_from(const Fault& fault) {
  Bulletin& bulletin = context_.bulletin;
  if (fault.kind == Fault::Kind::passing) {
    bulletin.set_state(caught_up_ ? PoolState::stalled : PoolState::loading, fault.message);
    return Wait::retry;
  }
  const bool worth_a_load = fault.kind == Fault::Kind::fenced || may_be_overtaken();
  // What was rated before the input failed is sound, and need not be done again.
  if (committer_ && !worth_a_load) std::ignore = committer_->flush();
  unload();
  prepared_ = false;
  stopped_ = !worth_a_load;
  bulletin.set_state(stopped_ ? PoolState::stopped : PoolState::loading, fault.message);
  return stopped_ ? Wait::ended : Wait::retry;
}

void Runner::end_ownership() {
  committer_->abandon();
  {
    const std::scoped_lock lock(committer_mutex_);
    committer_.reset();
  }
  context_.transport.release();
}

void Runner::unload() {
  if (committer_) end_ownership();
  context_.bulletin.withdraw();
  follower_.reset();
  caught_up_ = false;
}

Attempt<std::unique_ptr<Runner::Pause>> Runner::pause(const std::shared_ptr<Committer>& committer) {
  auto pause = std::make_unique<Pause>(*this);
  if (committer != committer_) {
    return Fault{Fault::Kind::fenced, "this process no longer owns the pool"};
  }
  TEAMSKILL_TRY(committer_->flush());
  return pause;
}

Runner::Pause::Pause(Runner& runner) : runner_(runner) {
  ++runner_.pauses_wanted_;
  runner_.step_mutex_.lock();
}

Runner::Pause::~Pause() {
  runner_.step_mutex_.unlock();
  --runner_.pauses_wanted_;
  runner_.wake();
}

}  // namespace teamskill
