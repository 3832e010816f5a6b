#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "ratings/rated.h"
#include "sharding/ladder_tables.h"
#include "sharding/waves.h"
#include "sharding/workers.h"

namespace teamskill {

// Takes a batch's waves through a model, block by block: fetch the state, rate, store.
class WaveRater {
 public:
  struct Job {
    const Model* model = nullptr;
    const MatchList* list = nullptr;
    const LabelNumbers* labels = nullptr;
    Detail detail = Detail::none;
    Rated* rated = nullptr;
    PlayerRows* before_images = nullptr;  // Null while no snapshot is alive.
  };

  explicit WaveRater(LadderTables& tables) : tables_(tables) {}

  void begin(const Job& job, Workers& workers);
  // Adds to the players and checksum of `totals`.
  void rate(const Waves& waves, Stamp epoch, Workers& workers, LadderTotals& totals);
  // What the model left for these matches.
  std::span<const std::byte> lessons(std::size_t begin, std::size_t end) const;

 private:
  struct alignas(cache_line_bytes) BlockWork {
    SubgroupWork subgroups;
    std::uint64_t newcomers = 0;
    std::uint64_t checksum = 0;
  };

  void rate_wave(std::span<const std::uint32_t> wave, Stamp epoch, Workers& workers,
                 LadderTotals& totals, Gate::WriteLock& lock);
  void rate_block(std::span<const std::uint32_t> matches, BlockWork& work);
  void fetch_players(std::span<const std::uint32_t> matches);
  void await_players(std::span<const std::uint32_t> matches) const;
  void prepare_players(const Match& match, BlockWork& work);
  void finish_players(const Match& match, BlockWork& work);
  void collect(BlockWork& work, LadderTotals& totals) const;

  LadderTables& tables_;
  Job job_;
  Block block_;  // All but its matches.
  bool has_subgroups_ = false;
  std::vector<PlayerState*> players_;
  PlayerRows anonymous_rows_;
  std::vector<TeamSubgroups> team_subgroups_;
  std::vector<std::uint64_t> lesson_words_;
  std::deque<BlockWork> works_{1};
  std::vector<SubgroupWork*> subgroup_works_;
};

}  // namespace teamskill
