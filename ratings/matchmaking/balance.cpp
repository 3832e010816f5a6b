#include "ratings/matchmaking/balance.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "ratings/matchmaking/arrangement.h"
#include "ratings/matchmaking/exact_balance.h"

namespace teamskill {
namespace {

constexpr std::size_t search_rounds = 24;
constexpr std::size_t neighbours_a_round = 48;
// Seating parties is bin packing, so a contrived request could otherwise take for ever.
constexpr std::size_t dead_ends_max = 20'000;

Status check(const BalanceRequest& request) {
  if (request.players > matchup_players_max) {
    return Error{"players: at most " + std::to_string(matchup_players_max) + " can be balanced"};
  }
  if (request.teams < 2 || request.teams > request.players) {
    return Error{"teams: there must be at least 2, and a player for each"};
  }
  if (request.splits < 1 || request.splits > splits_max) {
    return Error{"limit: ask for 1 to " + std::to_string(splits_max) + " splits"};
  }
  return {};
}

// Everyone, largest party first.
std::vector<Party> with_lone_players(const BalanceRequest& request) {
  std::vector<Party> parties = request.parties;
  std::erase_if(parties, [](const Party& party) { return party.empty(); });
  std::vector<bool> in_party(request.players);
  for (Party& party : parties) {
    std::ranges::sort(party);
    for (const Entrant player : party) in_party[player] = true;
  }
  for (Entrant player = 0; player < request.players; ++player) {
    if (!in_party[player]) parties.push_back({player});
  }
  std::ranges::sort(parties, [](const Party& a, const Party& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  return parties;
}

// Finds some seating that keeps the parties whole.
class Packer {
 public:
  Packer(const BalanceRequest& request, std::span<const Party> parties)
      : parties_(parties), seating_(request.teams) {
    for (std::size_t team = 0; team < request.teams; ++team) {
      room_.push_back((request.players + team) / request.teams);
    }
  }

  // Spreading the parties out leaves the most exchanges open; packing them tight fits the most.
  std::optional<Seating> pack() {
    for (const bool spread : {true, false}) {
      dead_ends_.clear();
      if (seat_from(0, spread)) return seating_;
    }
    return std::nullopt;
  }

 private:
  bool seat_from(std::uint32_t party, bool spread) {
    if (party == parties_.size()) return true;
    std::vector<std::size_t> rooms = room_;
    std::ranges::sort(rooms);
    if (dead_ends_.size() >= dead_ends_max || !dead_ends_.insert(rooms).second) return false;
    rooms.erase(std::ranges::unique(rooms).begin(), rooms.end());
    if (spread) std::ranges::reverse(rooms);
    const std::size_t size = parties_[party].size();
    for (const std::size_t room : rooms) {
      if (room < size) continue;
      const std::size_t team = std::ranges::find(room_, room) - room_.begin();
      room_[team] -= size;
      seating_[team].push_back(party);
      if (seat_from(party + 1, spread)) return true;
      seating_[team].pop_back();
      room_[team] += size;
    }
    return false;
  }

  std::span<const Party> parties_;
  Seating seating_;
  std::vector<std::size_t> room_;  // By team.
  std::set<std::vector<std::size_t>> dead_ends_;
};

// Each round predicts the neighbours of the fairest split whose neighbours are still unknown, so
// the search goes on past a local best.
std::vector<Matchup> search(const BalanceRequest& request, const Predictor& predict) {
  const std::vector<Party> parties = with_lone_players(request);
  std::optional<Seating> start = Packer(request, parties).pack();
  if (!start) return {};
  const std::vector<double> strengths =
      solo_strengths(request.players, request.players / request.teams, predict);
  const Arrangement arrangement(parties, strengths);
  arrangement.even_out(*start);

  struct Tried {
    Seating seating;
    Matchup matchup;
    std::vector<TeamForecast> teams;
    bool explored = false;
  };
  std::multimap<double, Tried> tried;  // By imbalance.
  std::set<Matchup> seen;
  std::vector<Seating> candidates{*start};
  for (std::size_t round = 0; round < search_rounds; ++round) {
    std::vector<Seating> seatings;
    std::vector<Matchup> matchups;
    for (Seating& seating : candidates) {
      Matchup matchup = arrangement.matchup(seating);
      if (!seen.insert(matchup).second) continue;
      seatings.push_back(std::move(seating));
      matchups.push_back(std::move(matchup));
    }
    const Forecasts forecasts = predict(matchups);
    for (std::size_t i = 0; i < matchups.size(); ++i) {
      const auto teams = std::span(forecasts.teams).subspan(i * request.teams, request.teams);
      tried.emplace(
          imbalance(teams),
          Tried{std::move(seatings[i]), std::move(matchups[i]), {teams.begin(), teams.end()}});
    }
    const auto next = std::ranges::find_if(tried, [](auto& one) { return !one.second.explored; });
    if (next == tried.end()) break;
    next->second.explored = true;
    candidates =
        arrangement.neighbours(next->second.seating, neighbours_a_round, next->second.teams);
  }

  std::vector<Matchup> splits;
  for (auto one = tried.begin(); one != tried.end() && splits.size() < request.splits; ++one) {
    splits.push_back(std::move(one->second.matchup));
  }
  return splits;
}

}  // namespace

Result<std::vector<Matchup>> balance(const BalanceRequest& request, const Predictor& predict) {
  TEAMSKILL_TRY(check(request));
  std::vector<Matchup> splits = request.players <= exact_balance_players_max
                                    ? balance_exactly(request, predict)
                                    : search(request, predict);
  if (splits.empty()) {
    return Error{"parties: found no way to keep them whole in " + std::to_string(request.teams) +
                 " teams whose sizes differ by at most one"};
  }
  return splits;
}

}  // namespace teamskill
