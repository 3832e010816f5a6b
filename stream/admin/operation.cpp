#include "stream/admin/operation.h"

#include "stream/service/changes.h"
#include "stream/service/housekeeper.h"

namespace teamskill {

Refusal refusal_of(const Fault& fault) {
  if (fault.kind == Fault::Kind::lasting) return invalid_request(fault.message);
  return {Refusal::Kind::unavailable, fault.message + "; it is safe to repeat the action"};
}

Granted<Operation> Operation::begin(const AdminAccess& access, Arguments& arguments) {
  const bool dry_run = arguments.flag("dry_run");
  std::string reason = arguments.text("reason").value_or("");
  TEAMSKILL_TRY(arguments.check());

  Operation operation(access, access.housekeeper.reserve());
  operation.dry_run_ = dry_run;
  operation.reason_ = std::move(reason);
  operation.committer_ = access.runner.committer();
  if (!operation.committer_) {
    TEAMSKILL_TRY(committed_state(access.context));
    return not_held_here(access.context);
  }
  TEAMSKILL_TRY(operation.settle());
  return operation;
}

Granted<> Operation::settle() {
  if (const auto published = publish_changes(context(), *committer_); !published) {
    return refusal_of(published.error());
  }
  auto state = committed_state(context());
  TEAMSKILL_TRY(state);
  state_ = std::move(*state);
  return done;
}

Granted<> Operation::change(const Prepare& prepare) {
  {
    const auto pause = access_.runner.pause(committer_);
    if (!pause) return refusal_of(pause.error());
    const Committed now = *context().bulletin.committed();
    Pool& pool = (*pause)->pool();
    CommandWork work{{Note{}, context().clock(), reason_}};
    TEAMSKILL_TRY(prepare(pool, now, work));
    // Each action has checked all that could make this fail.
    TEAMSKILL_CHECK(apply_command(pool, work.command));

    pool.totals().roster_size = pool.roster()->size();
    if (work.command.revises()) {
      pool.totals().revision = std::max(pool.totals().revision, now.cursor.mark.revision) + 1;
      work.published = now.snapshot;
    }
    work.after = pool.snapshot();
    committer_->push(std::move(work));
  }
  return settle();
}

Json Operation::summary(bool changes) const {
  return {{"changed", changes && !dry_run_},
          {"dry_run", dry_run_},
          {"revision", state_.cursor.mark.revision},
          {"seq", state_.cursor.mark.seq}};
}

}  // namespace teamskill
