#include <iostream>

#include "sharding/league.h"

int main() {
  auto league = teamskill::League::create({.name = "trueskill"});
  if (!league) return 1;

  const teamskill::Game game{.teams = {{.players = {"ana", "bo"}, .rank = 1},  //
                                       {.players = {"cy", "di"}, .rank = 2}}};
  if (const auto rated = league->rate(game); !rated) {
    std::cerr << rated.error().message << '\n';
    return 1;
  }

  const teamskill::Skill ana = league->skill("ana");
  std::cout << "ana: " << ana.mu << " +- " << ana.sigma << '\n';
  std::cout << "rematch: " << league->predict(game)->win_probabilities[0] << '\n';
}
