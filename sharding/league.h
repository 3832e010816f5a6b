// Ratings by name, for a program that embeds the engine. The same matches give the same numbers as
// `teamskill rate --order given`.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/model.h"
#include "ratings/result.h"
#include "sharding/ladder.h"
#include "sharding/roster.h"
#include "sharding/workers.h"

namespace teamskill {

struct GameTeam {
  std::vector<std::string> players;
  double rank = 0;          // Lower is better, and equal is a tie.
  double score = no_score;  // Higher is better. It counts only if every team has one.
  std::string side{};
};

struct Game {
  std::vector<GameTeam> teams;
  TimeMs time = no_time;  // By default, that of the game rated last.
  std::string mode{};
};

struct Skill {
  double mu = 0;
  double sigma = 0;
  double rating = 0;  // mu - 3 sigma.
  std::uint32_t matches = 0;
};

struct GameOdds {
  double quality = 0;
  double draw_probability = 0;
  std::vector<double> win_probabilities;  // By team, as the game lists them.
};

// Any number of threads may call the const methods at once; `rate` needs the league alone.
class League {
 public:
  // No workers is one for each core.
  static Result<League> create(const ModelSpec& model = {}, std::size_t workers = 1);
  // Carries on exactly from what `save` returned. The model must have the saved one's name.
  static Result<League> load(std::string_view saved, const ModelSpec& model = {},
                             std::size_t workers = 1);

  // Rates the games in order. If one is invalid, none is rated.
  Status rate(std::span<const Game> games);
  Status rate(const Game& game) { return rate({&game, 1}); }

  // Ignores the ranks and scores.
  Result<GameOdds> predict(const Game& game) const;
  // As of the player's last game. A stranger has the starting skill, and no matches.
  Skill skill(std::string_view player) const;
  std::string save() const;

 private:
  League(Ladder ladder, std::unique_ptr<Roster> roster, TimeMs time, std::size_t workers);

  Ladder ladder_;
  std::unique_ptr<Roster> roster_;
  std::unique_ptr<Workers> workers_;
  std::shared_ptr<const LadderSnapshot> snapshot_;
  TimeMs time_;
};

}  // namespace teamskill
