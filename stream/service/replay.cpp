#include "stream/service/replay.h"

#include <fmt/format.h>

#include <deque>

namespace teamskill {
namespace {

// A quiet pool journals its matches one by one, so entries are joined up to this much effort.
constexpr std::uint64_t joined_effort = batch_events_max / 2;

struct ReplayedEntries {
  std::vector<Entry> entries;
  std::uint64_t damaged = 0;  // The number of one that could not be decoded.
};

ReplayedEntries& entries_of(Batch& batch) {
  if (auto* held = std::any_cast<ReplayedEntries>(&batch.source_state)) return *held;
  return batch.source_state.emplace<ReplayedEntries>();
}

void decode_entries(Batch& batch, const MatchEdits& edits) {
  ReplayedEntries& replayed = entries_of(batch);
  for (const Entry& entry : replayed.entries) {
    if (decode_matches(entry.body, entry.mark.roster_size, edits, batch)) continue;
    replayed.damaged = entry.number;
    return;
  }
}

// Whether `seq` rises from `last`, which it moves on, and stays within what the entries say.
bool is_in_order(const Batch& batch, const Mark& mark, Seq& last) {
  for (const Match& match : batch.list.matches) {
    if (match.seq <= std::exchange(last, match.seq)) return false;
  }
  return std::exchange(last, mark.seq) <= mark.seq && mark.seq <= seq_max;
}

Fault divergence(const Cursor& cursor) {
  return lasting_fault(fmt::format(
      "replaying the journal up to entry {} (match {}) gave other ratings than it recorded",
      cursor.entry, cursor.mark.seq));
}

}  // namespace

Fault unusable_entry(std::uint64_t number, std::string_view cause) {
  return lasting_fault(fmt::format("journal entry {} cannot be used: {}", number, cause));
}

Attempt<PoolCommand> command_of(const Entry& entry) {
  auto command = decode_command(entry.body);
  if (!command) return unusable_entry(entry.number, "it is no known command");
  return std::move(*command);
}

Attempt<> verify_replay(WorkingPool& working) {
  if (working.unverifiable || working.matches_journal()) return done;
  return divergence(working.cursor);
}

Attempt<> replay_matches(WorkingPool& working, JournalReader& reader, Pipeline& pipeline,
                         const ReplayPlan& plan) {
  // Each stage has its own, because they run at once.
  std::optional<Fault> unread;
  std::optional<Fault> undecoded;
  std::optional<Fault> diverged;
  const MatchEdits no_edits;
  const bool foreign =
      working.ledger->configuration.code_revision != working.model().traits().revision;
  std::uint64_t effort_read = working.cursor.mark.effort;
  Seq seq_admitted = working.pool.totals().seq;

  PipelineEnds ends;
  ends.read = [&](Batch& batch) {
    ReplayedEntries& replayed = entries_of(batch);
    replayed = {};
    batch.journalled = true;
    const std::uint64_t effort_before = effort_read;
    while (!unread && effort_read - effort_before < joined_effort &&
           replayed.entries.size() < joined_effort) {
      const auto next = reader.peek();
      if (!next) unread = next.error();
      if (!next || *next == nullptr || (*next)->kind != EntryKind::matches ||
          !plan.wanted(**next)) {
        break;
      }
      effort_read = replayed.entries.emplace_back(reader.take()).mark.effort;
    }
    return !replayed.entries.empty();
  };
  ends.decode = [&](Batch& batch) {
    decode_entries(batch, plan.edits != nullptr ? *plan.edits : no_edits);
  };
  ends.admit = [&](Batch& batch) {
    const ReplayedEntries& replayed = entries_of(batch);
    if (replayed.damaged != 0) {
      undecoded = unusable_entry(replayed.damaged, "its matches are damaged");
    } else if (!is_in_order(batch, replayed.entries.back().mark, seq_admitted)) {
      undecoded = unusable_entry(replayed.entries.front().number, "its matches are out of order");
    }
    return !undecoded;
  };
  ends.commit = [&](const std::shared_ptr<Batch>& batch) {
    for (const Entry& entry : entries_of(*batch).entries) working.cursor.pass(entry);
    if (foreign) working.unverifiable = true;
    if (!plan.visit) return true;
    if (plan.edits == nullptr && !working.unverifiable &&
        batch->after->ladder().totals().checksum != working.cursor.mark.checksum) {
      diverged = divergence(working.cursor);
      return false;
    }
    working.cursor.mark.restore(batch->after->totals);
    plan.visit(batch, working.cursor);
    return true;
  };
  if (plan.visit) {
    ends.detail = Detail::full;
    ends.take_snapshots = true;
  }
  pipeline.run(working.pool, ends);

  if (diverged) return *diverged;
  if (undecoded) return *undecoded;
  working.cursor.mark.restore(working.pool.totals());
  if (plan.edits == nullptr) TEAMSKILL_TRY(verify_replay(working));
  if (unread) return *unread;
  return done;
}

}  // namespace teamskill
