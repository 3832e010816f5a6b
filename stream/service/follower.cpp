#include "stream/service/follower.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "metrics/scores.h"
#include "stream/service/recompute.h"
#include "stream/service/replay.h"

namespace teamskill {
namespace {

// Only the end of a load is rated in the full detail that gives observers a recent history.
constexpr std::uint64_t shown_matches = 100'000;
constexpr std::uint64_t step_effort = 200'000;

Fault strange_checkpoint(const CheckpointId& id, const Fault& cause) {
  if (cause.kind != Fault::Kind::lasting) return cause;
  return lasting_fault(fmt::format(
      "the checkpoint at seq {} does not fit the journal: {}. Restore the journal, or to go on "
      "without the matches that it has lost, remove the checkpoint",
      id.seq, cause.message));
}

// A small pool replays its whole journal, which is quick and brings its recent history back.
Attempt<bool> is_better_replayed(PoolContext& context, const StoredCheckpoint& newest) {
  const PoolSettings& settings = context.settings;
  if (newest.id.seq > settings.checkpoint_interval / 2) return false;
  const auto head = read_checkpoint_head(newest);
  if (!head) return false;
  const Ledger& ledger = *head->ledger;
  const auto model = make_model(ledger.configuration.rules.model);
  if (!model || (*model)->traits().revision != ledger.configuration.code_revision ||
      ledger.mixed_code || head->cursor.mark.effort > settings.checkpoint_interval / 2) {
    return false;
  }
  const auto reader = JournalReader::open(context.transport, head->cursor);
  if (!reader) return strange_checkpoint(newest.id, reader.error());
  return static_cast<bool>(JournalReader::open(context.transport, {}));
}

}  // namespace

Attempt<std::unique_ptr<Follower>> Follower::load(PoolContext& context, Workers& workers) {
  auto starts = list_checkpoints(context.local_checkpoints, context.transport.shared_checkpoints());
  TEAMSKILL_TRY(starts);
  if (!starts->empty()) {
    const auto replayed = is_better_replayed(context, starts->front());
    TEAMSKILL_TRY(replayed);
    if (*replayed) starts->clear();
  }
  starts->emplace_back();

  NameLog names(std::make_shared<Roster>());
  for (auto start = starts->begin();; ++start) {
    // The names and the tables are the two halves of the time that a large pool takes.
    std::optional<Attempt<WorkingPool>> working;
    Attempt<> named = done;
    workers.for_each(2, [&](std::size_t half) {
      if (half == 0) {
        working = load_start(*start, context.settings.pool, names.roster());
      } else {
        named = names.follow(context.transport);
      }
    });
    TEAMSKILL_TRY(named);
    if (!*working) {
      if (working->error().kind != Fault::Kind::lasting || start->store == nullptr) {
        return working->error();
      }
      spdlog::warn("pool {}: passing over the checkpoint at seq {}: {}", context.name,
                   start->id.seq, working->error().message);
      continue;
    }

    auto reader = JournalReader::open(context.transport, (*working)->cursor);
    if (!reader && start->store != nullptr) {
      return strange_checkpoint(start->id, reader.error());
    }
    TEAMSKILL_TRY(reader);
    auto follower =
        std::make_unique<Follower>(context, workers, std::move(**working), std::move(names));
    follower->reader_ = std::move(*reader);
    return follower;
  }
}

Follower::Follower(PoolContext& context, Workers& workers, WorkingPool working, NameLog names)
    : context_(context),
      pipeline_(workers),
      working_(std::move(working)),
      names_(std::move(names)) {}

void Follower::close() {
  reader_.reset();
  names_.close();
}

Attempt<Follower::Progress> Follower::advance() {
  auto progress = read_on();
  if (!progress) close();
  return progress;
}

Attempt<Follower::Progress> Follower::read_on() {
  if (!reader_) {
    auto opened = JournalReader::open(context_.transport, working_.cursor);
    TEAMSKILL_TRY(opened);
    reader_ = std::move(*opened);
  }
  const auto next = reader_->peek();
  TEAMSKILL_TRY(next);
  TEAMSKILL_TRY(names_.follow(context_.transport));
  const Mark& needed = *next != nullptr ? (*next)->mark : working_.cursor.mark;
  if (needed.roster_size > names_.roster()->size()) return Progress::lacks_names;

  if (*next == nullptr) {
    reached_end_ = true;
    show();
    return Progress::at_end;
  }
  TEAMSKILL_TRY((*next)->kind == EntryKind::command ? apply(reader_->take()) : replay());
  return Progress::moved;
}

void Follower::show() {
  if (!std::exchange(shown_, true)) context_.bulletin.post_reset(working_.committed());
}

Attempt<> Follower::replay() {
  if (reached_end_ || reader_->matches_behind() <= shown_matches) show();
  const std::uint64_t effort_limit = working_.cursor.mark.effort + step_effort;
  const std::uint64_t first = working_.cursor.entry + 1;
  const std::size_t named = names_.roster()->size();

  ReplayPlan plan;
  plan.wanted = [&](const Entry& entry) {
    return entry.number == first ||
           (entry.mark.roster_size <= named && entry.mark.effort <= effort_limit &&
            (shown_ || reader_->matches_behind() > shown_matches));
  };
  std::vector<MatchScore> scores;
  const auto post = [&](const std::shared_ptr<Batch>& batch, const Cursor& cursor) {
    for (std::size_t model = 0; model < batch->rated.size(); ++model) {
      scores.clear();
      score_matches(batch->list, batch->rated[model].forecasts, scores);
      context_.bulletin.probe().matches_scored(model, scores);
    }
    context_.bulletin.post_batch(
        batch, {batch->after, working_.ledger, cursor, working_.published, names_.roster()});
  };
  if (shown_) plan.visit = post;
  return replay_matches(working_, *reader_, pipeline_, plan);
}

Attempt<> Follower::apply(const Entry& entry) {
  const auto command = command_of(entry);
  TEAMSKILL_TRY(command);
  auto ledger = working_.ledger->after(*command, entry.number, entry.mark, context_.publishes());
  const auto* configure = command->as<Configure>();
  if ((entry.number == 1) && configure == nullptr) {
    return unusable_entry(1, "it does not configure the pool");
  }

  if (const auto* amend = command->as<Amend>(); amend != nullptr && amend->recomputes()) {
    return recompute(entry, std::move(ledger));
  }
  if (command->revises()) {
    working_.published = configure == nullptr ? working_.pool.snapshot() : nullptr;
  }
  if (entry.number == 1) {
    TEAMSKILL_TRY(begin_pool(working_, configure->rules));
  } else if (const Status applied = apply_command(working_.pool, *command); !applied) {
    return unusable_entry(entry.number, applied.error().message);
  }
  const auto* erase = command->as<Erase>();
  if (erase != nullptr) {
    if (erase->player >= entry.mark.roster_size)
      return unusable_entry(entry.number, "no such player");
    names_.roster()->erase(erase->player);
  }

  if (configure != nullptr && configure->restates_ratings) working_.unverifiable = true;
  if (!ledger->unpublished) working_.published = nullptr;
  working_.ledger = std::move(ledger);
  working_.cursor.pass(entry);
  entry.mark.restore(working_.pool.totals());
  TEAMSKILL_TRY(verify_replay(working_));

  if (command->revises() || erase != nullptr || entry.number == 1) shown_ = false;
  if (shown_) context_.bulletin.post_quietly(working_.committed());
  if (reached_end_) show();
  return done;
}

// However many amendments lie ahead, history is recomputed at most twice: up to the last of them,
// which gives the pool that was published before it, and then with it.
Attempt<> Follower::recompute(const Entry& entry, std::shared_ptr<const Ledger> ledger) {
  std::shared_ptr<const Ledger> before_last;
  std::uint64_t last = entry.number;
  for (std::shared_ptr<const Ledger> ahead = ledger;;) {
    const auto next = reader_->peek();
    TEAMSKILL_TRY(next);
    if (*next == nullptr || (*next)->mark.roster_size > names_.roster()->size()) break;
    const Entry later = reader_->take();
    if (later.kind != EntryKind::command) continue;
    const auto command = command_of(later);
    TEAMSKILL_TRY(command);
    if (const auto* amend = command->as<Amend>(); amend != nullptr && amend->recomputes()) {
      before_last = ahead;
      last = later.number;
    }
    ahead = ahead->after(*command, later.number, later.mark, context_.publishes());
  }
  reader_.reset();

  if (before_last) return become(std::move(before_last), last - 1);
  auto published = ledger->unpublished ? working_.pool.snapshot() : nullptr;
  TEAMSKILL_TRY(become(std::move(ledger), entry.number));
  working_.published = std::move(published);
  if (reached_end_) show();
  return done;
}

Attempt<> Follower::become(std::shared_ptr<const Ledger> ledger, std::uint64_t entry) {
  spdlog::info("pool {}: recomputing up to journal entry {}", context_.name, entry);
  const auto recompute = Recompute::start(context_, std::move(ledger), names_.roster(), entry);
  TEAMSKILL_TRY(recompute);
  TEAMSKILL_TRY((*recompute)->advance_to(entry));
  TEAMSKILL_TRY(verify_replay((*recompute)->working()));
  working_ = std::move((*recompute)->working());
  shown_ = false;
  return done;
}

}  // namespace teamskill
