#include "sharding/player_table.h"

#include <algorithm>

#include "ratings/check.h"

namespace teamskill {
namespace {

constexpr std::size_t spare_batches_max = 16;

}  // namespace

// An edit leaves `seq` alone, so a search starts from before the first that must not be seen.
const PlayerState* PlayerTable::before_edits(PlayerNumber player, std::uint64_t edits) const {
  for (const EditUndo& undo : edit_undo_) {
    if (undo.edit <= edits) continue;
    const auto found = std::ranges::lower_bound(undo.players, player);
    if (found != undo.players.end() && *found == player) {
      return &undo.before[found - undo.players.begin()];
    }
  }
  return &rows[player];
}

// One loop for each of the three dependent cache misses, so that those of a loop overlap.
void PlayerTable::step_back(std::span<const PlayerNumber> players, std::span<StepBack> steps,
                            std::span<const PlayerState*> found) const {
  for (auto& [position, batch, match] : steps) {
    const Seq seq = found[position]->seq;
    const auto holder = std::ranges::lower_bound(batches_, seq, {}, &BatchUndo::last_seq);
    TEAMSKILL_CHECK(holder != batches_.end());
    batch = &*holder;
    // A guess, which is right unless void matches have left gaps in `seq`.
    match =
        &batch->matches.back() - std::min<Seq>(batch->last_seq - seq, batch->matches.size() - 1);
    __builtin_prefetch(match);
  }
  for (auto& [position, batch, match] : steps) {
    const Seq seq = found[position]->seq;
    if (match->seq != seq) match = &*std::ranges::lower_bound(batch->matches, seq, {}, &Match::seq);
    TEAMSKILL_CHECK(match->seq == seq);
    __builtin_prefetch(&batch->players[match->first_seat]);
  }
  for (const auto& [position, batch, match] : steps) {
    const auto seats = std::span(batch->players).subspan(match->first_seat, match->seat_count);
    const auto seat = std::ranges::find(seats, players[position]);
    TEAMSKILL_CHECK(seat != seats.end());
    found[position] = &batch->before[match->first_seat + (seat - seats.begin())];
    prefetch(found[position], rows.row_bytes());
  }
}

void PlayerTable::find(std::span<const PlayerNumber> players, const PlayerHorizon& horizon,
                       std::span<const PlayerState*> found) const {
  std::vector<StepBack> steps;
  for (std::size_t i = 0; i < players.size(); ++i) {
    found[i] = players[i] < rows.size() ? before_edits(players[i], horizon.edits) : nullptr;
    if (found[i] != nullptr && found[i]->seq > horizon.seq) steps.push_back({i});
  }
  while (!steps.empty()) {
    step_back(players, steps, found);
    std::erase_if(steps,
                  [&](const StepBack& step) { return found[step.position]->seq <= horizon.seq; });
  }
  for (const PlayerState*& row : found.first(players.size())) {
    if (row != nullptr && !has_rating(*row)) row = nullptr;
  }
}

void PlayerTable::prepare_batch(const MatchList& list) {
  spare_batches_.resize(std::clamp<std::size_t>(spare_batches_.size(), 1, spare_batches_max));
  BatchUndo& undo = spare_batches_.back();
  undo.last_seq = list.matches.back().seq;
  undo.matches = list.matches;
  undo.players.resize(list.seats.size());
  std::ranges::transform(list.seats, undo.players.begin(), &Seat::player);
  undo.before.resize(list.seats.size(), rows.row_bytes());
}

PlayerRows& PlayerTable::begin_batch() {
  batches_.push_back(std::move(spare_batches_.back()));
  spare_batches_.pop_back();
  return batches_.back().before;
}

void PlayerTable::begin_edit(std::span<const PlayerNumber> players, bool keep_before_images) {
  ++edits_;
  if (!keep_before_images) return;
  EditUndo& undo = edit_undo_.emplace_back();
  undo.edit = edits_;
  undo.players.assign(players.begin(), players.end());
  std::ranges::sort(undo.players);
  undo.before.resize(players.size(), rows.row_bytes());
  for (std::size_t i = 0; i < players.size(); ++i) undo.before.assign(i, rows[undo.players[i]]);
}

void PlayerTable::release_before(const PlayerHorizon& oldest) {
  for (; !batches_.empty() && batches_.front().last_seq <= oldest.seq; batches_.pop_front()) {
    spare_batches_.push_back(std::move(batches_.front()));
  }
  while (!edit_undo_.empty() && edit_undo_.front().edit <= oldest.edits) edit_undo_.pop_front();
}

}  // namespace teamskill
