#include "stream/service/inbox.h"

namespace teamskill {
namespace {

constexpr std::size_t held_bytes_max = 256 << 20;

// Keeps the bytes of a batch's events alive.
using Senders = std::vector<std::shared_ptr<Inbox::Submission>>;

}  // namespace

struct Inbox::Submission {
  std::string bytes;
  std::vector<std::string_view> events;
  TimeMs arrival = no_time;

  // Guarded by the inbox's mutex.
  std::size_t read = 0;
  std::vector<Fate> fates;
  std::optional<Refusal> refusal;
  std::condition_variable ended;

  bool is_settled() const { return fates.size() == events.size(); }
};

Result<std::shared_ptr<Inbox::Submission>, Refusal> Inbox::post(
    std::span<const std::string_view> events, TimeMs arrival) {
  auto submission = std::make_shared<Submission>();
  std::size_t size = event_padding_bytes;
  for (const std::string_view event : events) size += event.size();
  submission->bytes.resize(size);
  submission->events.reserve(events.size());
  submission->fates.reserve(events.size());
  char* at = submission->bytes.data();
  for (const std::string_view event : events) {
    submission->events.emplace_back(at, event.size());
    at += event.copy(at, event.size());
  }
  submission->arrival = arrival;
  {
    const std::scoped_lock lock(mutex_);
    if (closed_) return Refusal{Refusal::Kind::unavailable, *closed_ + "; no event was taken"};
    if (held_bytes_ > held_bytes_max) {
      return Refusal{Refusal::Kind::unavailable, "too many events are waiting; none was taken"};
    }
    if (events.empty()) return submission;
    held_bytes_ += size;
    unread_ += events.size();
    unsettled_.push_back(submission);
  }
  arrivals.raise();
  return submission;
}

std::optional<Result<std::vector<Fate>, Refusal>> Inbox::await(Submission& submission,
                                                               std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  const auto has_ended = [&] { return submission.refusal || submission.is_settled(); };
  if (!submission.ended.wait_for(lock, timeout, has_ended)) return std::nullopt;
  if (submission.refusal) return *submission.refusal;
  return std::move(submission.fates);
}

void Inbox::refuse(bool begun_too, const std::string& why) {
  while (!unsettled_.empty() && (begun_too || unsettled_.back()->read == 0)) {
    Submission& last = *unsettled_.back();
    last.refusal = {
        Refusal::Kind::unavailable,
        why + (last.read == 0 ? "; no event was taken" : "; some events may have been rated")};
    last.ended.notify_one();
    held_bytes_ -= last.bytes.size();
    unread_ -= last.events.size() - last.read;
    unsettled_.pop_back();
  }
  read_in_full_ = std::min(read_in_full_, unsettled_.size());
}

void Inbox::close(const std::string& why, bool for_good) {
  const std::scoped_lock lock(mutex_);
  closed_ = why;
  refuse(for_good, why);
}

void Inbox::open() {
  const std::scoped_lock lock(mutex_);
  closed_.reset();
}

void Inbox::seek(std::int64_t offset) {
  const std::scoped_lock lock(mutex_);
  offset_ = offset;
}

std::uint64_t Inbox::unread() const {
  const std::scoped_lock lock(mutex_);
  return unread_;
}

void Inbox::read(Batch& batch) {
  Senders& senders = batch.source_state.emplace<Senders>();
  batch.events_padded = true;
  std::size_t bytes = 0;
  const auto has_room = [&] {
    return batch.events.size() < batch_events_max && bytes < batch_bytes_max;
  };

  const std::scoped_lock lock(mutex_);
  while (read_in_full_ < unsettled_.size() && has_room()) {
    Submission& next = *senders.emplace_back(unsettled_[read_in_full_]);
    for (; next.read < next.events.size() && has_room(); ++next.read, --unread_) {
      batch.events.push_back({next.events[next.read], {0, offset_++}, next.arrival});
      bytes += batch.events.back().bytes.size();
    }
    if (next.read == next.events.size()) ++read_in_full_;
  }
}

void Inbox::pool_reset(const std::shared_ptr<const PoolSnapshot>& snapshot) {
  const std::scoped_lock lock(mutex_);
  if (!snapshot) refuse(true, "the pool was unloaded");
}

void Inbox::batch_committed(const std::shared_ptr<const Batch>& batch) {
  std::vector<Fate> fates(batch->events.size());
  if (fates.empty()) return;
  for (std::size_t match = 0; match < batch->origins.size(); ++match) {
    const MatchOrigin& origin = batch->origins[match];
    fates[origin.event].seq = batch->list.matches[match].seq;
    fates[origin.event].id = origin.id;
  }
  for (const Duplicate& duplicate : batch->duplicates) {
    fates[duplicate.event] = {
        Fate::Kind::duplicate, duplicate.seq, std::string(duplicate.id), {}, {}};
  }
  for (const Rejection& rejection : batch->rejections) {
    fates[rejection.event] = {Fate::Kind::rejected, 0, rejection.id, rejection.reason,
                              rejection.message};
  }

  const std::scoped_lock lock(mutex_);
  for (Fate& fate : fates) {
    if (unsettled_.empty()) return;
    Submission& first = *unsettled_.front();
    first.fates.push_back(std::move(fate));
    if (!first.is_settled()) continue;
    first.ended.notify_one();
    held_bytes_ -= first.bytes.size();
    unsettled_.pop_front();
    --read_in_full_;
  }
}

}  // namespace teamskill
