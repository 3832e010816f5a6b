// The inside of a Ladder, shared by the file that rates and the file that loads.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sharding/ladder.h"
#include "sharding/ladder_tables.h"
#include "sharding/wave_rater.h"
#include "sharding/waves.h"

namespace teamskill {

struct Ladder::Engine {
  Engine(std::unique_ptr<Model> rating_model, const SubgroupBudget& subgroup_budget)
      : model(std::move(rating_model)),
        budget(subgroup_budget),
        tables(std::make_shared<LadderTables>(player_row_bytes(model->traits()))),
        rater(*tables) {}

  // The count of matches at which the current epoch ends.
  std::uint64_t epoch_end() const;
  // Frees what no snapshot needs, and says whether any is alive. The caller holds the gate.
  bool release_unread();
  // Null while no snapshot is alive.
  PlayerRows* begin_before_images(const MatchList& list);
  void end_epoch(Detail detail, Rated& rated);

  std::unique_ptr<Model> model;
  SubgroupBudget budget;
  std::shared_ptr<LadderTables> tables;
  std::shared_ptr<const Vocabulary> vocabulary = std::make_shared<Vocabulary>();
  LadderTotals totals;  // But for the subgroups, which their tables count.
  Stamp epoch = 1;
  std::vector<std::weak_ptr<const LadderMoment>> moments;  // Oldest first.

  Waves waves;
  WaveRater rater;
  std::vector<LabelNumbers> labels;
  std::vector<Stamp> match_epochs;  // Of the batch so far.
};

}  // namespace teamskill
