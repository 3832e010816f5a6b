// Synthetic worlds whose true skills are known. The same options give the same matches anywhere.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ratings/match.h"
#include "ratings/result.h"

namespace teamskill {

enum class ScenarioKind : std::uint8_t {
  realistic,  // Parties, synergy, newcomers, modes, sides, scores, statistics, draws and quits.
  uniform,    // Ranks only, among strangers: the plain benchmark stream.
  book,       // Winn and Bishop's one improving player among a hundred, one against one.
};

// What is left unset takes the scenario's own value.
struct ScenarioOptions {
  ScenarioKind kind = ScenarioKind::realistic;
  std::uint64_t seed = 1;
  std::uint64_t matches = 10'000;  // The span over which newcomers arrive and skills change.
  std::optional<std::uint64_t> players{};
  std::uint64_t teams = 2;
  std::optional<std::uint64_t> team_size{};
  // At 0 all play equally often. At s the busiest 1% fill about 0.01^(1 / (1 + s)) of the seats.
  std::optional<double> skew{};
  double party_share = 0.35;  // The chance that a player brings friends, where there is room.
  double synergy = 1.5;       // The deviation of what two friends add to their team.
};

struct TrueSkillStep {
  PlayerNumber player = 0;
  double skill = 0;
  std::uint64_t from_match = 1;
};

struct TrueSynergy {
  PlayerNumber first = 0;
  PlayerNumber second = 0;
  double synergy = 0;
};

struct Truth {
  std::vector<TrueSkillStep> skills;
  std::vector<TrueSynergy> synergies;
};

class Scenario {
 public:
  virtual ~Scenario() = default;

  // Replaces the list's contents with the next match: no time or `seq`, and in listing order.
  virtual void play(MatchList& list) = 0;
  virtual std::uint64_t players() const = 0;
  // Appends the player's skill, and the synergy with each friend of a higher number.
  virtual void reveal(PlayerNumber player, Truth& truth) const = 0;
};

inline constexpr std::uint64_t scenario_players_max = 1'000'000'000;
// The book's improving player.
inline constexpr PlayerNumber improving_player = 0;

// An error names the command-line option at fault.
[[nodiscard]] Result<std::unique_ptr<Scenario>> make_scenario(const ScenarioOptions& options);

}  // namespace teamskill
