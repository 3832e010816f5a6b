// What the engine must equal: one match at a time, over ordinary maps.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "sharding/ladder.h"

namespace teamskill {

// Ratings in a form that compares bit for bit and prints.
struct Standings {
  using Rating = std::tuple<double, double, std::uint32_t, TimeMs, Seq>;
  std::map<PlayerNumber, Rating> players;
  std::map<std::vector<PlayerNumber>, Rating> established;
};

Standings standings_of(const LadderSnapshot& ladder);
void expect_same(const Standings& got, const Standings& wanted);

Standings rate_serially(const std::string& model, const MatchList& list,
                        const SubgroupBudget& budget = {});

std::unique_ptr<Model> model_named(const std::string& name);
// Rates the matches from `begin` up to `end`, `batch` at a time.
void feed(Ladder& ladder, const MatchList& list, std::size_t begin, std::size_t end,
          std::size_t batch, Workers& workers);

}  // namespace teamskill
