// Two teams have at most 6,435 splits, and each is predicted. More teams can have millions, but
// only thousands of different teams: each of those is predicted once, and the splits are then
// searched.
#include "ratings/matchmaking/exact_balance.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>

namespace teamskill {
namespace {

using Players = std::uint32_t;  // Bit i is entrant i.

Players everyone(const BalanceRequest& request) { return (Players{1} << request.players) - 1; }

std::size_t size_of(Players players) { return std::popcount(players); }

Party members(Players players) {
  Party party;
  party.reserve(size_of(players));
  for (; players != 0; players &= players - 1) party.push_back(std::countr_zero(players));
  return party;
}

// Whether this many players make that many teams of the allowed sizes.
bool makes_teams(const BalanceRequest& request, std::size_t players, std::size_t teams) {
  const std::size_t smaller = request.players / request.teams;
  return players >= teams * smaller && players <= teams * (smaller + 1);
}

std::vector<Players> possible_teams(const BalanceRequest& request) {
  std::vector<Players> parties;
  for (const Party& party : request.parties) {
    parties.push_back(0);
    for (const Entrant player : party) parties.back() |= Players{1} << player;
  }
  std::vector<Players> teams;
  for (Players team = 1; team < everyone(request); ++team) {
    const auto is_split = [&](Players party) {
      return (party & team) != 0 && (party & ~team) != 0;
    };
    if (makes_teams(request, size_of(team), 1) &&
        makes_teams(request, request.players - size_of(team), request.teams - 1) &&
        std::ranges::none_of(parties, is_split)) {
      teams.push_back(team);
    }
  }
  return teams;
}

// The team, facing everyone else dealt into teams of the allowed sizes.
Matchup against_the_rest(const BalanceRequest& request, Players team) {
  Matchup matchup(request.teams);
  matchup[0] = members(team);
  const Party rest = members(everyone(request) & ~team);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    matchup[1 + i % (request.teams - 1)].push_back(rest[i]);
  }
  return matchup;
}

Forecasts predict_each(const BalanceRequest& request, std::span<const Players> teams,
                       const Predictor& predict) {
  std::vector<Matchup> matchups;
  matchups.reserve(teams.size());
  for (const Players team : teams) matchups.push_back(against_the_rest(request, team));
  return predict(matchups);
}

std::vector<Matchup> split_in_two(const BalanceRequest& request, std::vector<Players> teams,
                                  const Predictor& predict) {
  std::erase_if(teams, [](Players team) { return (team & 1) == 0; });  // The same splits, mirrored.
  const Forecasts forecasts = predict_each(request, teams, predict);
  std::vector<std::size_t> order(teams.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t split) {
    return std::pair(imbalance(std::span(forecasts.teams).subspan(2 * split, 2)),
                     -forecasts.matches[split].quality);
  });
  std::vector<Matchup> splits(std::min(request.splits, order.size()));
  for (std::size_t i = 0; i < splits.size(); ++i) {
    splits[i] = against_the_rest(request, teams[order[i]]);
  }
  return splits;
}

// Branch and bound. Adding a team never narrows the gap from the weakest to the strongest.
class SplitSearch {
 public:
  SplitSearch(const BalanceRequest& request, std::span<const Players> teams,
              const Predictor& predict)
      : request_(request), led_by_(request.players) {
    const Forecasts forecasts = predict_each(request, teams, predict);
    for (std::size_t i = 0; i < teams.size(); ++i) {
      led_by_[std::countr_zero(teams[i])].push_back(
          {teams[i], forecasts.teams[i * request.teams].strength});
    }
  }

  std::vector<Matchup> run() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    extend(everyone(request_), infinity, -infinity);
    std::vector<Matchup> splits(best_.size());
    for (std::size_t i = 0; i < best_.size(); ++i) {
      std::ranges::transform(best_[i].teams, std::back_inserter(splits[i]), members);
    }
    return splits;
  }

 private:
  struct PossibleTeam {
    Players players = 0;
    double strength = 0;
  };
  struct Split {
    double gap = 0;
    std::vector<Players> teams;
  };

  // The first player left leads the next team, so no split is reached twice.
  void extend(Players left, double weakest, double strongest) {
    if (best_.size() == request_.splits && strongest - weakest >= best_.back().gap) return;
    if (!makes_teams(request_, size_of(left), request_.teams - chosen_.size())) return;
    if (left == 0) return keep(strongest - weakest);
    for (const auto& [players, strength] : led_by_[std::countr_zero(left)]) {
      if ((players & ~left) != 0) continue;
      chosen_.push_back(players);
      extend(left & ~players, std::min(weakest, strength), std::max(strongest, strength));
      chosen_.pop_back();
    }
  }

  void keep(double gap) {
    if (best_.size() == request_.splits) best_.pop_back();
    best_.insert(std::ranges::upper_bound(best_, gap, {}, &Split::gap), {gap, chosen_});
  }

  const BalanceRequest& request_;
  std::vector<std::vector<PossibleTeam>> led_by_;  // By first player.
  std::vector<Players> chosen_;
  std::vector<Split> best_;
};

}  // namespace

std::vector<Matchup> balance_exactly(const BalanceRequest& request, const Predictor& predict) {
  std::vector<Players> teams = possible_teams(request);
  if (request.teams == 2) return split_in_two(request, std::move(teams), predict);
  return SplitSearch(request, teams, predict).run();
}

}  // namespace teamskill
