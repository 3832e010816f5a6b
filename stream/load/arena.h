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
  ArenaScenario(const ArenaShape& shape, std::uint64_t seed)
      : shape_(shape), world_(seed), dice_(world_.fork(0)), seated_(shape.players) {}

  std::uint64_t players() const override { return shape_.players; }

  void play(MatchList& list) final {
    list.matches.assign(1, {.team_count = shape_.teams, .seat_count = shape_.seats()});
    list.teams.clear();
    list.seats.clear();
    list.stats.clear();
    performances_.clear();
    for (std::uint16_t listed = 0; listed < shape_.teams; ++listed) {
      const auto first_seat = static_cast<std::uint32_t>(listed * shape_.team_size);
      list.teams.push_back({.first_seat = first_seat, .size = shape_.team_size, .listed = listed});
    }
    contest(list);
    for (const Seat& seat : list.seats) seated_[seat.player] = false;
    ++played_;
  }

 protected:
  enum class Trait : std::uint8_t { skill = 1, mode, synergy };

  // Fills the seats and the result.
  virtual void contest(MatchList& list) = 0;

  // A standard normal that is fixed for the seed.
  double trait(Trait which, std::uint64_t key) const {
    return world_.fork(key << 2 | static_cast<std::uint64_t>(which)).normal();
  }

  // One of the first `population` players who is not yet in the match.
  PlayerNumber draw(std::uint64_t population) {
    // Powers by multiplication, blended for the fraction, since std::pow varies by platform.
    const double uniform = dice_.uniform();
    double position = uniform;
    for (int power = 1; power <= shape_.skew; ++power) position *= uniform;
    position *= 1 - (shape_.skew - std::floor(shape_.skew)) * (1 - uniform);
    auto player = static_cast<std::uint64_t>(position * static_cast<double>(population));
    while (player >= population || seated_[player]) player = dice_.below(population);
    return static_cast<PlayerNumber>(player);
  }

  Seat& seat(MatchList& list, PlayerNumber player) {
    seated_[player] = true;
    const auto listed = static_cast<std::uint16_t>(list.seats.size() % shape_.team_size);
    return list.seats.emplace_back(Seat{.player = player, .listed = listed});
  }

  // A team within `margin` of the one ahead ties with it.
  void rank(MatchList& list, double margin) {
    finish_.resize(shape_.teams);
    std::iota(finish_.begin(), finish_.end(), 0);
    std::ranges::sort(finish_, {}, [&](int team) { return std::pair(-performances_[team], team); });
    list.teams[finish_[0]].rank = 1;
    for (std::size_t place = 1; place < finish_.size(); ++place) {
      const std::uint16_t ahead = finish_[place - 1];
      const bool tied = performances_[ahead] - performances_[finish_[place]] < margin;
      list.teams[finish_[place]].rank =
          tied ? list.teams[ahead].rank : static_cast<double>(place + 1);
    }
  }

  const ArenaShape shape_;
  const Dice world_;
  Dice dice_;
  std::uint64_t played_ = 0;
  std::vector<bool> seated_;           // By player.
  std::vector<double> performances_;   // By team.
  std::vector<std::uint16_t> finish_;  // The teams from first to last.
};

std::unique_ptr<Scenario> make_realistic_arena(const ArenaShape& shape,
                                               const ScenarioOptions& options);

}  // namespace teamskill
