#include "sharding/player_table.h"

#include <algorithm>

#include "ratings/check.h"

namespace teamskill {
namespace {

constexpr std::size_t spare_batches_max = 16;

}  // namespace

const PlayerState& PlayerTable::before_match(PlayerNumber player, Seq seq) const {
  const auto batch = std::ranges::lower_bound(batches_, seq, {}, &BatchUndo::last_seq);
  TEAMSKILL_CHECK(batch != batches_.end());
  // Only void matches leave gaps in `seq`, and a search would miss the cache at every step.
  const std::vector<Match>& matches = batch->matches;
  const Match& guess =
      matches[matches.size() - 1 - std::min<Seq>(batch->last_seq - seq, matches.size() - 1)];
  const Match& match =
      guess.seq == seq ? guess : *std::ranges::lower_bound(matches, seq, {}, &Match::seq);
  const auto seats = std::span(batch->players).subspan(match.first_seat, match.seat_count);
  const auto seat = std::ranges::find(seats, player);
  TEAMSKILL_CHECK(match.seq == seq && seat != seats.end());
  return batch->before[match.first_seat + (seat - seats.begin())];
}

const PlayerState* PlayerTable::find(PlayerNumber player, const PlayerHorizon& horizon) const {
  if (player >= rows.size()) return nullptr;
  const PlayerState* row = &rows[player];
  // An edit leaves `seq` alone, so start from before the first edit that the reader must not see.
  for (const EditUndo& undo : edit_undo_) {
    if (undo.edit <= horizon.edits) continue;
    const auto found = std::ranges::lower_bound(undo.players, player);
    if (found == undo.players.end() || *found != player) continue;
    row = &undo.before[found - undo.players.begin()];
    break;
  }
  while (row->seq > horizon.seq) row = &before_match(player, row->seq);
  return has_rating(*row) ? row : nullptr;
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
