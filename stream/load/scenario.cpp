#include "stream/load/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stream/load/arena.h"

namespace teamskill {
namespace {

constexpr double skew_max = 8;

// Strangers whose performances add up.
class PlainArena : public ArenaScenario {
 public:
  struct Scale {
    double mean = 25;
    double deviation = 4;
    double noise = 25.0 / 6;
  };

  PlainArena(const ArenaShape& size, std::uint64_t seed, const Scale& scale)
      : ArenaScenario(size, seed), scale_(scale) {}

  void reveal(PlayerNumber player, Truth& truth) const override {
    truth.skills.push_back({player, skill(player)});
  }

 protected:
  virtual double skill(PlayerNumber player) const {
    return scale_.mean + scale_.deviation * trait(Trait::skill, player);
  }

 private:
  void contest(MatchList& list) override {
    for (const Team& team : list.teams) {
      double performance = scale_.noise * std::sqrt(team.size) * dice.normal();
      for (int member = 0; member < team.size; ++member) {
        performance += skill(seat(list, draw(shape.players)).player);
      }
      performances.push_back(performance);
    }
    rank(list, 0);
  }

  Scale scale_;
};

// Model-Based Machine Learning, section 3.5. The text gives the starting skill but not the steps.
class BookArena final : public PlainArena {
 public:
  BookArena(const ArenaShape& size, std::uint64_t seed)
      : PlainArena(size, seed, {.mean = 125, .deviation = 10, .noise = 5}),
        step_matches_(std::max<std::uint64_t>(1, size.matches / steps.size())) {}

  void reveal(PlayerNumber player, Truth& truth) const override {
    if (player != improving_player) return PlainArena::reveal(player, truth);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      truth.skills.push_back({player, steps[step], 1 + step * step_matches_});
    }
  }

 private:
  static constexpr std::array<double, 4> steps{110, 120, 130, 140};

  double skill(PlayerNumber player) const override {
    if (player != improving_player) return PlainArena::skill(player);
    return steps[std::min<std::uint64_t>(played / step_matches_, steps.size() - 1)];
  }

  std::uint64_t step_matches_;
};

Result<ArenaShape> shape_of(const ScenarioOptions& options) {
  const bool book = options.kind == ScenarioKind::book;
  const std::uint64_t players = options.players.value_or(book ? 100 : 1000);
  if (players < 2 || players > scenario_players_max) {
    return Error{fmt::format("--players must be from 2 to {}", scenario_players_max)};
  }
  if (options.teams < 2 || options.teams > match_players_max) {
    return Error{fmt::format("--teams must be from 2 to {}", match_players_max)};
  }
  const std::uint64_t usual_size = book || options.teams > 2 ? 1 : 4;
  const std::uint64_t team_size =
      options.team_size.value_or(std::clamp<std::uint64_t>(players / options.teams, 1, usual_size));
  if (team_size < 1 || team_size > match_players_max / options.teams) {
    return Error{fmt::format("--team-size must be at least 1, and a match holds at most {} players",
                             match_players_max)};
  }
  if (players < options.teams * team_size) {
    return Error{
        fmt::format("--players {} cannot fill {} teams of {}", players, options.teams, team_size)};
  }
  const double skew = options.skew.value_or(options.kind == ScenarioKind::realistic ? 0.7 : 0);
  if (!(skew >= 0 && skew <= skew_max)) {
    return Error{fmt::format("--skew must be from 0 to {}", skew_max)};
  }
  return ArenaShape{options.matches, players, static_cast<std::uint16_t>(options.teams),
                    static_cast<std::uint16_t>(team_size), skew};
}

}  // namespace

Result<std::unique_ptr<Scenario>> make_scenario(const ScenarioOptions& options) {
  const Result<ArenaShape> shape = shape_of(options);
  if (!shape) return shape.error();
  if (!(options.party_share >= 0 && options.party_share <= 1)) {
    return Error{"--parties must be from 0 to 1"};
  }
  if (!(options.synergy >= 0 && options.synergy <= 100)) {
    return Error{"--synergy must be from 0 to 100"};
  }
  std::unique_ptr<Scenario> scenario;
  switch (options.kind) {
    case ScenarioKind::realistic:
      scenario = make_realistic_arena(*shape, options);
      break;
    case ScenarioKind::uniform:
      scenario = std::make_unique<PlainArena>(*shape, options.seed, PlainArena::Scale{});
      break;
    case ScenarioKind::book:
      scenario = std::make_unique<BookArena>(*shape, options.seed);
      break;
  }
  return scenario;
}

}  // namespace teamskill
