// The models' updates alone, through Model::rate, on state that is already in cache.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "ratings/model.h"

namespace teamskill {
namespace {

struct Shape {
  std::uint16_t teams = 2;
  std::uint16_t team_size = 4;
  std::size_t block_size = 64;
  bool forecasts = false;
};

// Disjoint matches with random results. Each pass over them starts from the same varied ratings, so
// that the work does not ease as they settle.
class Wave {
 public:
  static constexpr std::size_t matches = 256;

  Wave(const Model& model, Shape shape)
      : row_words_((sizeof(PlayerState) + model.traits().player_extra_bytes) / sizeof(double)),
        rows_(matches * shape.teams * shape.team_size * row_words_),
        indexes_(matches),
        match_forecasts_(matches),
        team_forecasts_(matches * shape.teams),
        lessons_(matches * model.traits().lesson_bytes) {
    std::iota(indexes_.begin(), indexes_.end(), 0);
    for (std::size_t match = 0; match < matches; ++match) add_match(model, shape);
    const Levels levels =
        rated_levels(model.traits().subgroups, list_.teams_of(list_.matches[0]), list_.teams[0]);
    const auto masks = subgroup_masks(shape.team_size, levels);
    states_.resize(list_.teams.size() * masks.size());
    for (std::size_t team = 0; team < list_.teams.size(); ++team) {
      subgroups_.push_back({masks, states_.data() + team * masks.size()});
    }
    const bool has_subgroups = model.traits().subgroups.kind != SubgroupRule::Kind::none;
    block_ = {.list = &list_,
              .matches = {},
              .players = players_.data(),
              .subgroups = has_subgroups ? subgroups_.data() : nullptr,
              .labels = &no_labels_,
              .match_forecasts = shape.forecasts ? match_forecasts_.data() : nullptr,
              .team_forecasts = shape.forecasts ? team_forecasts_.data() : nullptr,
              .lessons = lessons_.data()};
    first_rows_ = rows_;
  }

  // Subgroups are new each time, as nearly all are under open matchmaking.
  void reset() {
    std::ranges::copy(first_rows_, rows_.begin());
    std::ranges::fill(states_, SubgroupState{});
  }

  void rate(const Model& model, std::size_t block_size) {
    for (std::size_t first = 0; first < matches; first += block_size) {
      block_.matches = std::span(indexes_).subspan(first, block_size);
      model.rate(block_);
    }
  }

 private:
  void add_match(const Model& model, Shape shape) {
    list_.matches.push_back(
        {.first_team = static_cast<std::uint32_t>(list_.teams.size()),
         .first_seat = static_cast<std::uint32_t>(list_.seats.size()),
         .team_count = shape.teams,
         .seat_count = static_cast<std::uint16_t>(shape.teams * shape.team_size)});
    std::vector<double> ranks(shape.teams);
    std::iota(ranks.begin(), ranks.end(), 1);
    std::ranges::shuffle(ranks, random_);
    for (const double rank : ranks) {
      list_.teams.push_back({.first_seat = static_cast<std::uint32_t>(list_.seats.size()),
                             .size = shape.team_size,
                             .rank = rank});
      for (std::size_t seat = 0; seat < shape.team_size; ++seat) add_player(model);
    }
  }

  void add_player(const Model& model) {
    auto* player = new (&rows_[players_.size() * row_words_]) PlayerState;
    model.start(*player);
    player->belief.mean *= std::uniform_real_distribution(0.8, 1.2)(random_);
    player->belief.variance *= std::uniform_real_distribution(0.05, 1.0)(random_);
    list_.seats.push_back({.player = static_cast<PlayerNumber>(players_.size())});
    players_.push_back(player);
  }

  std::mt19937 random_{1};
  std::size_t row_words_;
  std::vector<double> rows_;
  std::vector<double> first_rows_;
  std::vector<std::uint32_t> indexes_;
  std::vector<MatchForecast> match_forecasts_;
  std::vector<TeamForecast> team_forecasts_;
  std::vector<std::byte> lessons_;
  MatchList list_;
  std::vector<PlayerState*> players_;
  std::vector<SubgroupState> states_;
  std::vector<TeamSubgroups> subgroups_;
  LabelNumbers no_labels_;
  Block block_;
};

// The time includes putting the ratings back.
void update(benchmark::State& state, const std::string& name, Shape shape) {
  const auto model = make_model({.name = name, .preset = "", .settings = {}});
  Wave wave(**model, shape);
  for ([[maybe_unused]] auto pass : state) {
    wave.reset();
    wave.rate(**model, shape.block_size);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(Wave::matches));
}

void add(const std::string& label, const std::string& model, Shape shape) {
  // NOLINTNEXTLINE(readability-redundant-string-cstr): Benchmark 1.7 takes no std::string.
  benchmark::RegisterBenchmark(label.c_str(), update, model, shape);
}

[[maybe_unused]] const bool registered = [] {
  add("two_team_update/4v4", "trueskill", {});
  add("free_for_all_update/8", "trueskill", {.teams = 8, .team_size = 1});
  for (const std::string model :
       {"chemistry", "trueskill", "trueskill:allk-ev", "glicko", "glicko2", "elo", "weng-lin"}) {
    add("model_update/" + model + "/4v4", model, {});
    add("model_update/" + model + "/4v4_with_forecasts", model, {.forecasts = true});
    add("model_update/" + model + "/4v4_one_at_a_time", model, {.block_size = 1});
    add("model_update/" + model + "/100_solo_with_forecasts", model,
        {.teams = 100, .team_size = 1, .forecasts = true});
  }
  return true;
}();

}  // namespace
}  // namespace teamskill
