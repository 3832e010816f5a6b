// What the scenarios share. Users of them need only scenario.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "stream/load/dice.h"
#include "stream/load/scenario.h"

namespace teamskill {

// The options with nothing left unset.
struct ArenaShape {
  std::uint64_t matches = 0;
  std::uint64_t players = 0;
  std::uint16_t teams = 0;
  std::uint16_t team_size = 0;
  double skew = 0;

  std::uint16_t seats() const { return static_cast<std::uint16_t>(teams * team_size); }
};

// What every scenario does: seat distinct players, and rank teams by a noisy performance.
class ArenaScenario : public Scenario {
 public:
  ArenaScenario(const ArenaShape& size, std::uint64_t seed)
      : shape(size), world(seed), dice(world.fork(0)), seated(shape.players) {}

  std::uint64_t players() const override { return shape.players; }

  void play(MatchList& list) final {
    list.matches.assign(1, {.team_count = shape.teams, .seat_count = shape.seats()});
    list.teams.clear();
    list.seats.clear();
    list.stats.clear();
    performances.clear();
    for (std::uint16_t listed = 0; listed < shape.teams; ++listed) {
      const auto first_seat = static_cast<std::uint32_t>(listed * shape.team_size);
      list.teams.push_back({.first_seat = first_seat, .size = shape.team_size, .listed = listed});
    }
    contest(list);
    for (const Seat& seat : list.seats) seated[seat.player] = false;
    ++played;
  }

 protected:
  enum class Trait : std::uint8_t { skill = 1, mode, synergy };

  // Fills the seats and the result.
  virtual void contest(MatchList& list) = 0;

  // A standard normal that is fixed for the seed.
  double trait(Trait which, std::uint64_t key) const {
    return world.fork(key << 2 | static_cast<std::uint64_t>(which)).normal();
  }

  // One of the first `population` players who is not yet in the match.
  PlayerNumber draw(std::uint64_t population) {
    // Powers by multiplication, blended for the fraction, since std::pow varies by platform.
    const double uniform = dice.uniform();
    double position = uniform;
    for (int power = 1; power <= shape.skew; ++power) position *= uniform;
    position *= 1 - (shape.skew - std::floor(shape.skew)) * (1 - uniform);
    auto player = static_cast<std::uint64_t>(position * static_cast<double>(population));
    while (player >= population || seated[player]) player = dice.below(population);
    return static_cast<PlayerNumber>(player);
  }

  Seat& seat(MatchList& list, PlayerNumber player) {
    seated[player] = true;
    const auto listed = static_cast<std::uint16_t>(list.seats.size() % shape.team_size);
    return list.seats.emplace_back(Seat{.player = player, .listed = listed});
  }

  // A team within `margin` of the one ahead ties with it.
  void rank(MatchList& list, double margin) {
    finish.resize(shape.teams);
    std::iota(finish.begin(), finish.end(), 0);
    std::ranges::sort(finish, {}, [&](int team) { return std::pair(-performances[team], team); });
    list.teams[finish[0]].rank = 1;
    for (std::size_t place = 1; place < finish.size(); ++place) {
      const std::uint16_t ahead = finish[place - 1];
      const bool tied = performances[ahead] - performances[finish[place]] < margin;
      list.teams[finish[place]].rank =
          tied ? list.teams[ahead].rank : static_cast<double>(place + 1);
    }
  }

  const ArenaShape shape;
  const Dice world;
  Dice dice;
  std::uint64_t played = 0;
  std::vector<bool> seated;           // By player.
  std::vector<double> performances;   // By team.
  std::vector<std::uint16_t> finish;  // The teams from first to last.
};

std::unique_ptr<Scenario> make_realistic_arena(const ArenaShape& size,
                                               const ScenarioOptions& options);

}  // namespace teamskill
