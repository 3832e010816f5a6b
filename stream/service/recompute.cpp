#include "stream/service/recompute.h"

#include <algorithm>

namespace teamskill {

Attempt<> begin_pool(WorkingPool& working, const Rules& rules) {
  auto pool = Pool::create(rules.in(working.pool.config()), working.pool.roster());
  if (!pool) return unusable_entry(1, pool.error().message);
  working.pool = std::move(*pool);
  return done;
}

Attempt<std::unique_ptr<Recompute>> Recompute::start(PoolContext& context,
                                                     std::shared_ptr<const Ledger> ledger,
                                                     std::shared_ptr<Roster> roster,
                                                     std::uint64_t limit, Start from) {
  auto bases = list_checkpoints(context.local_checkpoints, context.transport.shared_checkpoints());
  TEAMSKILL_TRY(bases);
  std::erase_if(*bases, [&](const StoredCheckpoint& stored) {
    return stored.id.entry > limit || !ledger->builds_on(stored.id);
  });
  bases->emplace_back();  // The journal's start.
  if (from == Start::earliest) std::ranges::reverse(*bases);

  const auto open = [&](const StoredCheckpoint& base) -> Attempt<std::unique_ptr<Recompute>> {
    auto working = load_start(base, context.settings.pool, roster);
    TEAMSKILL_TRY(working);
    auto reader = JournalReader::open(context.transport, working->cursor);
    TEAMSKILL_TRY(reader);
    return std::make_unique<Recompute>(context, ledger, std::move(*working), std::move(*reader));
  };
  std::string cause;
  for (const StoredCheckpoint& base : *bases) {
    auto opened = open(base);
    if (opened || opened.error().kind != Fault::Kind::lasting) return opened;
    cause = opened.error().message;
  }
  return lasting_fault("the journal no longer reaches back far enough to recompute that (" + cause +
                       ")");
}

Recompute::Recompute(PoolContext& context, std::shared_ptr<const Ledger> ledger,
                     WorkingPool working, JournalReader reader)
    : context_(context),
      working_(std::move(working)),
      reader_(std::move(reader)),
      workers_(make_workers(context.settings.workers)),
      pipeline_(*workers_) {
  working_.ledger = std::move(ledger);
}

Attempt<> Recompute::advance_to(std::uint64_t entry, const Watch& watch) {
  ReplayPlan plan;
  plan.wanted = [&](const Entry& next) { return next.number <= entry && !context_.draining; };
  plan.edits = &working_.ledger->edits;
  if (watch.batch) plan.visit = [&](const auto& batch, const Cursor&) { watch.batch(*batch); };

  while (working_.cursor.entry < entry) {
    if (context_.draining) return passing_fault("the service is shutting down");
    const auto next = reader_.await();
    TEAMSKILL_TRY(next);
    TEAMSKILL_TRY((*next)->kind == EntryKind::command
                      ? apply(reader_.take(), watch)
                      : replay_matches(working_, reader_, pipeline_, plan));
  }
  working_.pool.remember_void(working_.ledger->void_ids);
  const Ledger& ledger = *working_.ledger;
  working_.unverifiable =
      ledger.mixed_code || ledger.configuration.code_revision != working_.model().traits().revision;
  return done;
}

Attempt<> Recompute::apply(const Entry& entry, const Watch& watch) {
  const auto command = command_of(entry);
  TEAMSKILL_TRY(command);
  const Ledger& ledger = *working_.ledger;
  const auto* configure = command->as<Configure>();
  const bool superseded = configure != nullptr && entry.number < ledger.rebuilt_at;
  if (configure != nullptr && entry.number == 1) {
    TEAMSKILL_TRY(begin_pool(working_, superseded ? ledger.rebuilt_with : configure->rules));
  } else if (!superseded) {
    const Status applied = apply_command(working_.pool, *command);
    if (!applied) return unusable_entry(entry.number, applied.error().message);
  }
  working_.cursor.pass(entry);
  entry.mark.restore(working_.pool.totals());
  if (watch.command) watch.command(*command, *working_.pool.snapshot());
  return done;
}

}  // namespace teamskill
