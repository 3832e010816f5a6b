#include "ratings/matchmaking/arrangement.h"

#include <algorithm>
#include <tuple>

namespace teamskill {
namespace {

// Each sweep makes one exchange between every two teams, and takes out most of what is left.
constexpr int sweeps_max = 8;

}  // namespace

template <typename Visit>
void Arrangement::for_each_exchange(std::span<const Side> sides, std::size_t a, std::size_t b,
                                    const Visit& visit) {
  const double lead = sides[a].strength - sides[b].strength;
  for (const Bundle& from_a : sides[a].bundles) {
    for (const Bundle& from_b : sides[b].bundles) {
      // Lone players change places one at a time.
      if (from_a.players != from_b.players || std::min(from_a.parties, from_b.parties) > 1)
        continue;
      const double moved = from_a.strength - from_b.strength;
      visit(Exchange{moved * (lead - moved), a, b, from_a, from_b});
    }
  }
}

void Arrangement::even_out(Seating& seating) const {
  const std::size_t size_max = party_size_max(seating);
  std::vector<Side> all = sides(seating);
  bool helped = true;
  for (int sweep = 0; helped && sweep < sweeps_max; ++sweep) {
    helped = false;
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = a + 1; b < all.size(); ++b) {
        Exchange best;
        for_each_exchange(all, a, b, [&](const Exchange& exchange) {
          if (exchange.gain > best.gain) best = exchange;
        });
        if (best.gain == 0) continue;
        apply(best, seating);
        all[a] = side(seating[a], size_max);
        all[b] = side(seating[b], size_max);
        helped = true;
      }
    }
  }
}

std::vector<Seating> Arrangement::neighbours(const Seating& seating, std::size_t count,
                                             std::span<const TeamForecast> forecasts) const {
  Seating sorted = seating;
  std::vector<Side> all = sides(sorted);
  for (std::size_t team = 0; team < forecasts.size(); ++team) {
    all[team].strength = forecasts[team].strength;
  }
  std::vector<Exchange> best;  // By falling gain.
  const auto consider = [&](const Exchange& exchange) {
    if (best.size() == count && exchange.gain <= best.back().gain) return;
    const bool swaps_whole_teams = exchange.from_a.parties == sorted[exchange.team_a].size() &&
                                   exchange.from_b.parties == sorted[exchange.team_b].size();
    if (swaps_whole_teams) return;
    if (best.size() == count) best.pop_back();
    best.insert(std::ranges::upper_bound(best, exchange.gain, std::greater(), &Exchange::gain),
                exchange);
  };
  for (std::size_t a = 0; a < all.size(); ++a) {
    for (std::size_t b = a + 1; b < all.size(); ++b) for_each_exchange(all, a, b, consider);
  }
  std::vector<Seating> seatings(best.size(), sorted);
  for (std::size_t i = 0; i < best.size(); ++i) apply(best[i], seatings[i]);
  return seatings;
}

Matchup Arrangement::matchup(Seating& seating) const {
  std::vector<std::pair<Party, std::vector<std::uint32_t>>> teams(seating.size());
  for (std::size_t team = 0; team < seating.size(); ++team) {
    Party& players = teams[team].first;
    players.reserve(seating[team].size());
    for (const std::uint32_t party : seating[team]) {
      players.insert(players.end(), parties_[party].begin(), parties_[party].end());
    }
    std::ranges::sort(players);
    teams[team].second = std::move(seating[team]);
  }
  std::ranges::sort(teams);
  Matchup matchup(teams.size());
  for (std::size_t team = 0; team < teams.size(); ++team) {
    std::tie(matchup[team], seating[team]) = std::move(teams[team]);
  }
  return matchup;
}

double Arrangement::strength(std::uint32_t party) const {
  double sum = 0;
  for (const Entrant player : parties_[party]) sum += strengths_[player];
  return sum;
}

// Sorts the team, with its lone players first, so that those of like strength are adjacent.
Arrangement::Side Arrangement::side(std::vector<std::uint32_t>& team,
                                    std::size_t party_size_max) const {
  std::ranges::sort(team, {}, [&](std::uint32_t party) {
    return std::tuple(parties_[party].size(), strength(party), party);
  });
  Side side;
  side.bundles.reserve(team.size());
  for (std::size_t first = 0; first < team.size(); ++first) {
    Bundle bundle{first, 1, parties_[team[first]].size(), strength(team[first])};
    side.strength += bundle.strength;
    side.bundles.push_back(bundle);
    for (std::size_t next = first + 1;
         next < std::min(team.size(), first + party_size_max) && parties_[team[next]].size() == 1;
         ++next) {
      bundle = {first, bundle.parties + 1, bundle.players + 1,
                bundle.strength + strength(team[next])};
      side.bundles.push_back(bundle);
    }
  }
  return side;
}

std::vector<Arrangement::Side> Arrangement::sides(Seating& seating) const {
  const std::size_t size_max = party_size_max(seating);
  std::vector<Side> all;
  all.reserve(seating.size());
  for (std::vector<std::uint32_t>& team : seating) all.push_back(side(team, size_max));
  return all;
}

// A larger party stays where it is, unless it has a match in size, and the rest move around it.
std::size_t Arrangement::party_size_max(const Seating& seating) const {
  constexpr std::size_t bundle_players_max = 6;
  std::size_t size_max = 1;
  for (const std::vector<std::uint32_t>& team : seating) {
    for (const std::uint32_t party : team) size_max = std::max(size_max, parties_[party].size());
  }
  return std::min(size_max, bundle_players_max);
}

void Arrangement::apply(const Exchange& exchange, Seating& seating) {
  const auto take = [&](std::size_t team, const Bundle& bundle) {
    const auto first = seating[team].begin() + static_cast<std::ptrdiff_t>(bundle.first);
    const auto last = first + static_cast<std::ptrdiff_t>(bundle.parties);
    std::vector<std::uint32_t> taken(first, last);
    seating[team].erase(first, last);
    return taken;
  };
  const std::vector<std::uint32_t> from_a = take(exchange.team_a, exchange.from_a);
  const std::vector<std::uint32_t> from_b = take(exchange.team_b, exchange.from_b);
  std::ranges::copy(from_a, std::back_inserter(seating[exchange.team_b]));
  std::ranges::copy(from_b, std::back_inserter(seating[exchange.team_a]));
}

}  // namespace teamskill
