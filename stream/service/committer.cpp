#include "stream/service/committer.h"

#include <chrono>

#include "stream/service/batch_output.h"

namespace teamskill {
namespace {

// A transaction takes up to half of what may be in flight, so that rating goes on meanwhile.
constexpr std::size_t batches_max = 192;
constexpr std::size_t seats_max = 512 << 10;
constexpr std::size_t bytes_max = 32 << 20;

constexpr TimeMs metrics_window_ms = 2000;

Fault ownership_ended() { return {Fault::Kind::fenced, "this process no longer owns the pool"}; }

}  // namespace

void Committer::Load::add(Batch& batch) {
  ++batches;
  seats += batch.list.seats.size();
  bytes += output_of(batch).input_bytes;
}

Committer::Committer(PoolContext& context, Committed start, NameLog& names,
                     std::int64_t journal_offset, std::function<void(bool failed)> on_change)
    : context_(context),
      on_change_(std::move(on_change)),
      builder_(context, std::move(start), names),
      journal_offset_(journal_offset) {}

bool Committer::has_room() const {
  const std::scoped_lock lock(mutex_);
  return !fault_ && load_.batches < batches_max && load_.seats < seats_max &&
         load_.bytes < bytes_max;
}

bool Committer::is_idle() const {
  const std::scoped_lock lock(mutex_);
  return committed_ == pushed_;
}

void Committer::push(std::shared_ptr<Batch> batch) {
  const std::scoped_lock lock(mutex_);
  load_.add(*batch);
  queue_.emplace_back(std::move(batch));
  ++pushed_;
}

Committer::Ticket Committer::push(CommandWork work) {
  const std::scoped_lock lock(mutex_);
  queue_.emplace_back(std::move(work));
  return ++pushed_;
}

std::optional<Fault> Committer::fault() const {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

Attempt<bool> Committer::step() {
  std::unique_lock lock(mutex_);
  if (busy_ || waiting_ > 0 || is_over()) return false;
  const auto since = builder_.windows_open_since();
  if (since && context_.clock() - *since >= metrics_window_ms && !parcel_) {
    queue_.emplace_back(CommandWork{{Note{}}});
    ++pushed_;
  }
  if (committed_ == pushed_) return false;
  TEAMSKILL_TRY(take_turn(lock));
  return true;
}

Attempt<> Committer::commit_through(Ticket ticket) {
  std::unique_lock lock(mutex_);
  while (true) {
    turn_ended_.wait(lock, [&] { return committed_ >= ticket || !busy_; });
    if (committed_ >= ticket) return done;
    if (is_over()) return *fault_;
    TEAMSKILL_TRY(take_turn(lock));
  }
}

Attempt<> Committer::flush() {
  std::unique_lock lock(mutex_);
  const Ticket last = pushed_;
  lock.unlock();
  return commit_through(last);
}

Attempt<> Committer::finish() {
  TEAMSKILL_TRY(flush());
  std::unique_lock lock(mutex_);
  await_quiet(lock);
  const bool windows_open = builder_.windows_open_since().has_value();
  lock.unlock();
  return windows_open ? commit_through(push(CommandWork{{Note{}}})) : done;
}

Attempt<std::optional<Committed>> Committer::begin_publication() {
  std::unique_lock lock(mutex_);
  await_quiet(lock);
  if (is_over()) return *fault_;
  auto state = context_.bulletin.committed();
  if (!state || !state->ledger->unpublished) return std::optional<Committed>();
  builder_.begin_publication(parcel_.get());
  return state;
}

void Committer::abandon() {
  std::unique_lock lock(mutex_);
  await_quiet(lock);
  if (!is_over()) fault_ = ownership_ended();
  queue_.clear();
  parcel_.reset();
}

void Committer::await_quiet(std::unique_lock<std::mutex>& lock) {
  ++waiting_;
  turn_ended_.wait(lock, [this] { return !busy_; });
  --waiting_;
  on_change_(false);
}

Attempt<> Committer::take_turn(std::unique_lock<std::mutex>& lock) {
  busy_ = true;
  if (parcel_) {
    lock.unlock();
  } else {
    build_parcel(lock);
  }
  auto sent = send();
  Load settled;
  Ticket tickets = 0;
  if (sent) {
    post();
    for (const auto& batch : parcel_->batches) settled.add(*batch);
    tickets = parcel_->states.size();
    parcel_.reset();
  } else {
    context_.bulletin.probe().commit_failed();
  }

  lock.lock();
  load_ = {load_.batches - settled.batches, load_.seats - settled.seats,
           load_.bytes - settled.bytes};
  committed_ += tickets;
  fault_ = sent ? std::nullopt : std::optional(sent.error());
  busy_ = false;
  turn_ended_.notify_all();
  on_change_(!sent);
  return sent;
}

// Takes work off the queue, and lets go of the lock before building it.
void Committer::build_parcel(std::unique_lock<std::mutex>& lock) {
  if (auto* command = std::get_if<CommandWork>(&queue_.front())) {
    CommandWork work = std::move(*command);
    queue_.pop_front();
    lock.unlock();
    parcel_ = builder_.build(std::move(work), journal_offset_);
    return;
  }
  std::vector<std::shared_ptr<Batch>> batches;
  for (Load taken; !queue_.empty() && taken.seats < seats_max / 2 && taken.bytes < bytes_max / 2;) {
    auto* batch = std::get_if<std::shared_ptr<Batch>>(&queue_.front());
    if (batch == nullptr) break;
    taken.add(**batch);
    batches.push_back(std::move(*batch));
    queue_.pop_front();
  }
  lock.unlock();
  parcel_ = builder_.build(std::move(batches), journal_offset_);
}

Attempt<> Committer::send() {
  if (in_doubt_) {
    const auto landed = has_landed();
    TEAMSKILL_TRY(landed);
    in_doubt_ = false;
    if (*landed) return done;
  }
  const auto began = std::chrono::steady_clock::now();
  const auto end = context_.transport.commit(parcel_->transaction);
  in_doubt_ = !end;
  TEAMSKILL_TRY(end);
  journal_offset_ = *end;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  context_.bulletin.probe().commit_finished(took.count());
  return done;
}

// Fencing settles the last attempt for good, and the journal then shows which way it went.
Attempt<bool> Committer::has_landed() {
  TEAMSKILL_TRY(context_.transport.fence());
  auto reader = JournalReader::open(context_.transport, parcel_->before);
  TEAMSKILL_TRY(reader);
  for (std::size_t found = 0;; ++found) {
    const auto next = reader->peek();
    TEAMSKILL_TRY(next);
    const bool all_found = found == parcel_->states.size();
    if (*next == nullptr && (found == 0 || all_found)) {
      if (all_found) journal_offset_ = reader->offset();
      return all_found;
    }
    if (*next == nullptr || all_found ||
        reader->take().digest != parcel_->states[found].cursor.digest) {
      return Fault{Fault::Kind::fenced, "another process has written to the journal"};
    }
  }
}

void Committer::post() {
  Bulletin& bulletin = context_.bulletin;
  if (parcel_->command) {
    const PoolCommand& command = parcel_->command->command;
    const bool resets = command.revises() || command.as<Erase>() != nullptr;
    resets ? bulletin.post_reset(parcel_->states.front())
           : bulletin.post_quietly(parcel_->states.front());
    return;
  }

  PoolProbe& probe = bulletin.probe();
  const TimeMs now = context_.clock();
  for (std::size_t index = 0; index < parcel_->batches.size(); ++index) {
    Batch& batch = *parcel_->batches[index];
    latencies_.clear();
    for (const MatchOrigin& origin : batch.origins) {
      latencies_.push_back(static_cast<double>(idle_ms(batch.events[origin.event].arrival, now)) /
                           1000);
    }
    probe.matches_rated(latencies_);
    probe.duplicates_dropped(batch.duplicates.size());
    for (const Rejection& rejection : batch.rejections) probe.match_rejected(rejection.reason);
    const auto& scores = output_of(batch).scores;
    for (std::size_t model = 0; model < scores.size(); ++model)
      probe.matches_scored(model, scores[model]);
    bulletin.post_batch(parcel_->batches[index], std::move(parcel_->states[index]));
  }
}

}  // namespace teamskill
