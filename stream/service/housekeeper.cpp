#include "stream/service/housekeeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "stream/service/changes.h"

namespace teamskill {
namespace {

constexpr std::size_t checkpoints_kept = 2;
// Only a machine that has no copy of its own needs the shared one, and it costs the broker dearly.
constexpr std::uint64_t local_checkpoints_per_shared = 4;

// Under a horizon, recomputing starts from the anchor: the newest sound base that is older than it.
std::optional<CheckpointId> anchor_among(const std::vector<CheckpointId>& newest_first,
                                         const Committed& state, std::uint64_t horizon) {
  for (const CheckpointId& id : newest_first) {
    if (id.seq + horizon <= state.cursor.mark.seq && state.ledger->builds_on(id)) return id;
  }
  return std::nullopt;
}

// The anchor and those that will be, half a horizon apart.
void keep_anchors(const std::vector<CheckpointId>& newest_first, const Committed& state,
                  std::uint64_t horizon, std::set<CheckpointId>& kept) {
  const CheckpointId anchor = anchor_among(newest_first, state, horizon).value_or(CheckpointId{});
  Seq next = 0;
  for (auto id = newest_first.rbegin(); id != newest_first.rend(); ++id) {
    if (*id < anchor || id->seq < next || !state.ledger->builds_on(*id)) continue;
    kept.insert(*id);
    next = id->seq + horizon / 2 + 1;
  }
}

}  // namespace

Attempt<bool> Housekeeper::step() {
  const std::unique_lock reservation(reserved_, std::try_to_lock);
  const auto committer = runner_.committer();
  if (const auto state = context_.bulletin.committed();
      reservation && committer && state && state->ledger->unpublished) {
    TEAMSKILL_TRY(publish_changes(context_, *committer));
  }
  return checkpoint(committer != nullptr, false, reservation.owns_lock());
}

Attempt<> Housekeeper::finish(bool was_owner) {
  TEAMSKILL_TRY(checkpoint(was_owner, true, false));
  return done;
}

bool Housekeeper::is_due(const Committed& state) const {
  const Mark& now = state.cursor.mark;
  const Mark then = newest_ ? newest_->cursor.mark : Mark{};
  const bool upgraded = newest_ && newest_->ledger->configuration.code_revision !=
                                       state.ledger->configuration.code_revision;
  return now.effort >= then.effort + context_.settings.checkpoint_interval ||
         now.revision > then.revision || upgraded;
}

Attempt<bool> Housekeeper::checkpoint(bool owner, bool last, bool may_prune) {
  const std::scoped_lock lock(mutex_);
  auto state = context_.bulletin.committed();
  // Finishing a publication after a restart needs the pool from before it, which replay gives.
  if (!state || state->cursor.entry == 0 || state->ledger->unpublished ||
      state->snapshot->ladder().totals().checksum != state->cursor.mark.checksum) {
    return false;
  }
  CheckpointStore& local = context_.local_checkpoints;
  if (!knows_newest_) {
    const auto stored = list_checkpoints(local, nullptr);
    TEAMSKILL_TRY(stored);
    if (!stored->empty()) {
      if (auto head = read_checkpoint_head(stored->front())) newest_ = std::move(*head);
    }
    knows_newest_ = true;
  }

  const bool writes =
      is_due(*state) || (last && (!newest_ || newest_->cursor.entry < state->cursor.entry));
  if (writes) {
    TEAMSKILL_TRY(write_checkpoint(local, *state));
    newest_ = CheckpointHead{state->cursor, state->ledger};
    context_.bulletin.probe().checkpoint_written(state->cursor.mark.seq);
    share_pending_ = prune_pending_ = true;
  }
  state->snapshot.reset();  // It makes the pool keep before-images.

  CheckpointStore* shared = context_.transport.shared_checkpoints();
  if (owner && shared != nullptr && newest_ && (share_pending_ || last)) {
    TEAMSKILL_TRY(share(*shared, last));
    share_pending_ = false;
  }
  if (prune_pending_ && may_prune) {
    TEAMSKILL_TRY(prune(local, *state, owner && shared == nullptr));
    if (owner && shared != nullptr) TEAMSKILL_TRY(prune(*shared, *state, true));
    prune_pending_ = false;
  }
  return writes;
}

Attempt<> Housekeeper::share(CheckpointStore& shared, bool last) {
  const auto ids = shared.list();
  TEAMSKILL_TRY(ids);
  const CheckpointId there = ids->empty() ? CheckpointId{} : std::ranges::max(*ids);
  const CheckpointId here = checkpoint_id(newest_->cursor);
  const std::uint64_t spacing =
      local_checkpoints_per_shared * context_.settings.checkpoint_interval;
  const bool due =
      last || ids->empty() || here.revision > there.revision || here.seq >= there.seq + spacing;
  if (here <= there || !due) return done;
  auto copied = copy_checkpoint({&context_.local_checkpoints, here}, shared);
  if (!copied && copied.error().kind == Fault::Kind::lasting) newest_.reset();
  return copied;
}

Attempt<> Housekeeper::prune(CheckpointStore& store, const Committed& state, bool trims_journal) {
  auto ids = store.list();
  TEAMSKILL_TRY(ids);
  std::erase_if(*ids, [&](const CheckpointId& id) { return id.entry > state.cursor.entry; });
  std::ranges::sort(*ids, std::greater());
  const auto latest = std::span(*ids).first(std::min(ids->size(), checkpoints_kept));
  std::set<CheckpointId> kept(latest.begin(), latest.end());

  const std::uint64_t horizon = context_.settings.journal_horizon;
  if (horizon > 0) keep_anchors(*ids, state, horizon, kept);
  const auto anchor = horizon > 0 ? anchor_among(*ids, state, horizon) : std::nullopt;
  // The journal stays whole from the oldest of those kept, so that each is of use.
  if (anchor && trims_journal) {
    const auto head = read_checkpoint_head({&store, *kept.begin()});
    if (head) TEAMSKILL_TRY(context_.transport.trim_journal(head->cursor.offset));
  }
  // A trimmed journal needs its anchor, even if this process was started with no horizon.
  if (horizon == 0 && ids->size() > kept.size()) {
    const auto start = JournalReader::open(context_.transport, {});
    if (!start && start.error().kind != Fault::Kind::lasting) return start.error();
    if (!start) kept.insert(ids->back());
  }
  for (const CheckpointId& id : *ids) {
    if (!kept.contains(id)) TEAMSKILL_TRY(store.remove(id));
  }
  return done;
}

}  // namespace teamskill
