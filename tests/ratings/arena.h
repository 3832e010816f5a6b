// Drives a model with state in plain maps. Unlike the engine it keeps teams and players as listed,
// and puts exactly the matches it is given into a block.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <ostream>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "ratings/model.h"

namespace teamskill::arena {

struct Side {
  std::vector<int> players;
  double rank = 0;
  std::vector<double> weights = {};  // All 1 if empty.
};

using Game = std::vector<Side>;

struct Forecast {
  MatchForecast match;
  std::vector<TeamForecast> teams;
};

struct Rating {
  double mu = 0;
  double sigma = 0;

  bool operator==(const Rating&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Rating& rating) {
    return out << "(" << rating.mu << ", " << rating.sigma << ")";
  }
};

class Arena {
 public:
  explicit Arena(const std::string& name, const std::map<std::string, std::string>& settings = {},
                 const std::string& preset = "");

  Model& model() { return *model_; }

  // A newcomer is started on first use.
  PlayerState& player(int number);
  Rating rating(int number);
  void set(int number, Rating rating);

  // `members` are in ascending order.
  SubgroupState& subgroup(const std::vector<int>& members) { return subgroups_[members]; }
  std::size_t subgroup_count() const { return subgroups_.size(); }

  Forecast predict(const Game& game) { return run({&game, 1}, false).front(); }
  Forecast play(const Game& game) { return run({&game, 1}, true).front(); }
  std::vector<Forecast> play_block(std::span<const Game> games) { return run(games, true); }

  // Player 0 against player 1, many times and cheaply.
  void play_duels(int count, const std::function<bool()>& first_wins);

  // The mean and variance of every player and subgroup.
  std::vector<double> state();

  TimeMs now = no_time;

 private:
  std::vector<Forecast> run(std::span<const Game> games, bool rate);

  std::unique_ptr<Model> model_;
  std::map<int, std::vector<double>> rows_;
  std::map<std::vector<int>, SubgroupState> subgroups_;
};

std::vector<double> numbers_of(const Forecast& forecast);

// The players from `first`, `count` of them.
std::vector<int> players_from(int first, int count);

// Solo players 0 to `count - 1`, who finish in that order.
Game free_for_all(int count);

// Two to five teams of the players from `first` to `first + 39`, with ties, uneven sizes and
// weights.
Game random_game(std::mt19937& random, int first = 0);

inline const std::vector<std::string> learner_names = {"trueskill", "glicko", "glicko2", "elo",
                                                       "weng-lin"};

// Each model's plain system, and each kind of variant over every learner.
std::vector<std::string> model_names();

}  // namespace teamskill::arena
