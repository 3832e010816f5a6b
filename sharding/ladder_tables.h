// What a ladder and its snapshots share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sharding/gate.h"
#include "sharding/ladder.h"
#include "sharding/player_table.h"
#include "sharding/subgroup_table.h"

namespace teamskill {

// A reader waits at the gate for one block of a wave, or all of a shared one, and holds it for a
// slice of rows. Stripe locks are only ever taken inside it.
struct LadderTables {
  explicit LadderTables(std::size_t player_row_bytes) : players(player_row_bytes) {}

  SubgroupTable subgroups;
  PlayerTable players;
  Gate gate;
};

// Where the tables stood when a snapshot was taken.
struct LadderMoment {
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Vocabulary> vocabulary;
  LadderTotals totals;
  Stamp epoch = 1;
  PlayerHorizon players;
  SubgroupHorizon subgroups;
  std::size_t player_rows = 0;
  std::size_t established_rows = 0;
  EstablishedTable::UndoNumber established_undo = 0;
};

// Makes a zeroed row a newcomer's.
inline void start_player(const Model& model, PlayerState& player) {
  player.last_played = no_time;
  model.start(player);
  player.points = static_cast<float>(conservative_rating(player.belief));
}

}  // namespace teamskill
