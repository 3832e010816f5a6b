#include "stream/admin/amendment.h"

#include <algorithm>
#include <cmath>

#include "stream/service/changes.h"
#include "stream/service/recompute.h"

namespace teamskill {
namespace {

constexpr std::size_t moves_listed = 20;
// Rating pauses for the last stretch of catching up, so that is left until it is this short.
constexpr std::uint64_t paused_effort = 20'000;
constexpr int catch_up_rounds_max = 32;

struct Move {
  double distance = 0;
  PlayerNumber player = 0;
  std::optional<Belief> before;
  std::optional<Belief> after;
};

Json describe(const Move& move, const std::string& name) {
  const auto mu = [](const auto& belief) { return belief ? Json(belief->mean) : Json(); };
  const auto sigma = [](const auto& belief) {
    return belief ? Json(std::sqrt(belief->variance)) : Json();
  };
  return {{"player", name},
          {"mu_before", mu(move.before)},
          {"sigma_before", sigma(move.before)},
          {"mu", mu(move.after)},
          {"sigma", sigma(move.after)}};
}

void add_moves(Json& answer, const PoolSnapshot& before, const PoolSnapshot& after,
               const Amendment& amendment) {
  const auto name_of = [&](PlayerNumber player) {
    const auto found = amendment.unenrolled.find(player);
    return found != amendment.unenrolled.end() ? found->second : after.roster->name(player);
  };
  const auto start_of = [](const PoolSnapshot& pool) {
    return pool.ladder().players({&unnumbered_player, 1})[0].belief;
  };
  const Belief start_before = start_of(before);
  const Belief start_after = start_of(after);

  std::uint64_t moved = 0;
  std::vector<Move> largest;
  for_each_changed_player(
      &before, after, [&](PlayerNumber player, const PlayerState* was, const PlayerState* is) {
        Move move{.player = player, .before = {}, .after = {}};
        if (was != nullptr) move.before = was->belief;
        if (is != nullptr) move.after = is->belief;
        const Belief from = move.before.value_or(start_before);
        const Belief to = move.after.value_or(start_after);
        if (was != nullptr && is != nullptr && from.mean == to.mean && from.variance == to.variance)
          return;
        ++moved;
        move.distance = std::abs(to.mean - from.mean);
        const auto place =
            std::ranges::upper_bound(largest, move.distance, std::greater(), &Move::distance);
        if (place - largest.begin() == moves_listed || name_of(player).empty()) return;
        largest.insert(place, move);
        largest.resize(std::min(largest.size(), moves_listed));
      });
  answer["players_moved"] = moved;
  Json& listed = answer["largest_moves"] = Json::array();
  for (const Move& move : largest) listed.push_back(describe(move, name_of(move.player)));
}

void add_records(CommandWork& work, const Amendment& amendment, std::uint64_t revision) {
  for (const AmendedMatch& match : amendment.matches) {
    std::string text = json_text({{"amendment", match.event.empty() ? "void" : "correction"},
                                  {"seq", match.seq},
                                  {"id", match.id.empty() ? Json() : Json(match.id)},
                                  {"revision", revision},
                                  {"time", json_time(work.command.time)},
                                  {"reason", work.command.reason}});
    if (!match.event.empty())
      text.insert(text.size() - 1, std::string(",\"event\":").append(match.event));
    work.records.add(Topic::rated, match.id).append(text);
  }
}

// Leaves the new pool level with the operation's state, or if it `catches_up` just short of now.
Attempt<std::unique_ptr<Recompute>> recompute_behind(const Operation& operation, const Amend& amend,
                                                     bool catches_up) {
  PoolContext& context = operation.context();
  const Committed& start = operation.state();
  Mark mark = start.cursor.mark;
  ++mark.revision;
  auto recompute =
      Recompute::start(context, start.ledger->after({amend}, start.cursor.entry + 1, mark, false),
                       start.roster, start.cursor.entry);
  TEAMSKILL_TRY(recompute);
  TEAMSKILL_TRY((*recompute)->advance_to(start.cursor.entry));
  for (int round = 0; round < catch_up_rounds_max && catches_up; ++round) {
    const auto now = context.bulletin.committed();
    const std::uint64_t reached = (*recompute)->working().cursor.mark.effort;
    if (!now || now->cursor.mark.effort <= reached + paused_effort) break;
    TEAMSKILL_TRY((*recompute)->advance_to(now->cursor.entry));
  }
  return recompute;
}

}  // namespace

Granted<std::optional<Json>> carry_out(Operation& operation, const Amendment& amendment) {
  const Amend& amend = amendment.amend;
  std::shared_ptr<const PoolSnapshot> before;
  std::shared_ptr<const PoolSnapshot> after;
  std::unique_ptr<Recompute> recompute;
  if (amend.recomputes()) {
    // Later newcomers get the numbers that a dry run has borrowed for its own.
    const bool catches_up = amendment.unenrolled.empty();
    if (catches_up) operation.let_go_of_snapshot();
    auto started = recompute_behind(operation, amend, catches_up);
    if (!started) return refusal_of(started.error());
    recompute = std::move(*started);
  }

  const bool changes = amend.recomputes() || !amend.void_ids.empty();
  bool overtaken = false;
  const auto switch_over = [&](Pool& pool, const Committed& now, CommandWork& work) -> Granted<> {
    overtaken = std::ranges::any_of(amendment.awaited, [&](const MatchKey& id) {
      return now.snapshot->seq_of(id).has_value();
    });
    if (overtaken) return Refusal{};
    if (recompute) {
      const auto level = recompute->advance_to(now.cursor.entry);
      if (!level) return refusal_of(level.error());
      // The old pool is freed later, so that rating need not wait for that.
      std::swap(pool, recompute->working().pool);
      before = now.snapshot;
      after = pool.snapshot();
    }
    work.command.action = amend;
    if (operation.context().publishes()) add_records(work, amendment, now.cursor.mark.revision + 1);
    return done;
  };
  if (!operation.dry_run() && changes) {
    const auto changed = operation.change(switch_over);
    if (overtaken) {
      TEAMSKILL_TRY(operation.settle());
      return std::optional<Json>();
    }
    TEAMSKILL_TRY(changed);
  } else if (recompute) {
    if (!operation.state().snapshot) TEAMSKILL_TRY(operation.settle());
    const auto level = recompute->advance_to(operation.state().cursor.entry);
    if (!level) return refusal_of(level.error());
    before = operation.state().snapshot;
    Pool& pool = recompute->working().pool;
    pool.totals().roster_size += amendment.unenrolled.size();
    after = pool.snapshot();
  }

  Json answer = operation.summary(changes);
  answer["players_moved"] = 0;
  if (recompute) add_moves(answer, *before, *after, amendment);
  return std::optional<Json>(std::in_place, std::move(answer));
}

Granted<> for_each_journalled_match(Operation& operation, const MatchVisit& visit) {
  operation.let_go_of_snapshot();
  PoolContext& context = operation.context();
  const Committed& state = operation.state();
  auto reader = JournalReader::open_earliest(context.transport);
  if (!reader) return refusal_of(reader.error());
  Batch batch;
  for (std::uint64_t number = 0; number < state.cursor.entry;) {
    if (context.draining) return refusal_of(passing_fault("the service is shutting down"));
    if (const auto next = reader->await(); !next) return refusal_of(next.error());
    const Entry entry = reader->take();
    number = entry.number;
    if (entry.kind != EntryKind::matches) continue;
    batch.clear();
    if (!decode_matches(entry.body, entry.mark.roster_size, state.ledger->edits, batch)) {
      return refusal_of(unusable_entry(number, "its matches are damaged"));
    }
    for (std::size_t match = 0; match < batch.origins.size(); ++match) {
      visit(batch.list.matches[match], batch.origins[match]);
    }
  }
  return operation.settle();
}

}  // namespace teamskill
