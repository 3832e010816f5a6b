#include "ratings/matchmaking/matchmake.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "ratings/matchmaking/arrangement.h"
#include "ratings/matchmaking/ticket_queue.h"

namespace teamskill {
namespace {

// The tickets of a lobby that proved too uneven go back in the queue for another round.
constexpr int rounds_max = 4;
// How many splits of a lobby, besides the best by sums, are predicted with their chemistry.
constexpr std::size_t other_splits = 3;

Status check(std::span<const Ticket> tickets, const MatchmakingRules& rules) {
  if (rules.teams < 2) return Error{"teams: a match needs at least 2"};
  if (rules.team_size < 1) return Error{"team_size: a team needs at least 1 player"};
  if (rules.team_size > matchup_players_max / rules.teams) {
    return Error{"teams and team_size: a match holds at most " +
                 std::to_string(matchup_players_max) + " players"};
  }
  if (!(rules.tolerance >= 0 && rules.tolerance <= 1)) return Error{"tolerance: must be 0 to 1"};
  if (!(rules.patience_seconds >= 0)) return Error{"patience_seconds: must not be negative"};
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    const auto fault = [&](const char* cause) {
      return Error{"tickets[" + std::to_string(i) + "]" + cause};
    };
    if (tickets[i].players.empty()) return fault(".players: a ticket needs at least 1");
    if (tickets[i].players.size() > rules.team_size) return fault(".players: more than team_size");
    if (!(tickets[i].waited_seconds >= 0)) return fault(".waited_seconds: must not be negative");
  }
  return {};
}

bool is_acceptable(std::span<const TeamForecast> teams, double waited_seconds,
                   const MatchmakingRules& rules) {
  if (waited_seconds >= rules.patience_seconds) return true;
  const auto [worst, best] = std::ranges::minmax(teams, {}, &TeamForecast::win_probability);
  const double allowed =
      rules.tolerance + (1 - rules.tolerance) * waited_seconds / rules.patience_seconds;
  return best.win_probability - worst.win_probability <=
         allowed * (best.win_probability + worst.win_probability);
}

// Works on tickets numbered by falling wait, so that a lower number always means a longer one.
class Matchmaker {
 public:
  Matchmaker(std::span<const Ticket> tickets, const MatchmakingRules& rules,
             const Predictor& predict)
      : tickets_(tickets), rules_(rules), predict_(predict), positions_(tickets.size()) {
    std::iota(positions_.begin(), positions_.end(), 0);
    std::ranges::stable_sort(positions_, std::greater(),
                             [&](std::uint32_t ticket) { return tickets[ticket].waited_seconds; });
    std::size_t players = 0;
    for (const std::uint32_t position : positions_) {
      parties_.push_back(tickets[position].players);
      players += parties_.back().size();
    }
    strengths_ = solo_strengths(players, 1, predict);
  }

  Matchmaking run() {
    const Arrangement arrangement(parties_, strengths_);
    std::vector<double> skills(parties_.size());
    for (std::uint32_t ticket = 0; ticket < skills.size(); ++ticket) {
      skills[ticket] = arrangement.strength(ticket) / static_cast<double>(parties_[ticket].size());
    }
    TicketQueue queue(parties_, skills);
    may_anchor_.assign(parties_.size(), true);
    for (int round = 0; round < rounds_max; ++round) {
      gather_lobbies(queue, arrangement);
      judge_lobbies(queue);
    }
    for (std::uint32_t ticket = 0; ticket < parties_.size(); ++ticket) {
      if (queue.is_free(ticket)) result_.waiting.push_back(positions_[ticket]);
    }
    std::ranges::sort(result_.waiting);
    return std::move(result_);
  }

 private:
  struct Lobby {
    Seating seating;
    std::uint32_t anchor = 0;
    std::size_t first_split = 0;  // Into `splits_`.
    std::size_t end_split = 0;
  };

  void gather_lobbies(TicketQueue& queue, const Arrangement& arrangement) {
    lobbies_.clear();
    splits_.clear();
    for (std::uint32_t anchor = 0; anchor < parties_.size(); ++anchor) {
      if (!queue.is_free(anchor) || !may_anchor_[anchor]) continue;
      std::optional<Seating> seating = queue.take_lobby(anchor, rules_.teams, rules_.team_size);
      if (!seating) continue;
      const std::size_t first_split = splits_.size();
      if (rules_.team_size > 1) {
        arrangement.even_out(*seating);
        for (Seating& other : arrangement.neighbours(*seating, other_splits)) {
          splits_.push_back(arrangement.matchup(other));
        }
      }
      splits_.push_back(arrangement.matchup(*seating));
      lobbies_.push_back({std::move(*seating), anchor, first_split, splits_.size()});
    }
  }

  void judge_lobbies(TicketQueue& queue) {
    const Forecasts forecasts = predict_(splits_);
    const auto teams_of = [&](std::size_t split) {
      return std::span(forecasts.teams).subspan(split * rules_.teams, rules_.teams);
    };
    for (const Lobby& lobby : lobbies_) {
      std::size_t fairest = lobby.first_split;
      for (std::size_t split = fairest + 1; split < lobby.end_split; ++split) {
        if (imbalance(teams_of(split)) < imbalance(teams_of(fairest))) fairest = split;
      }
      std::vector<std::uint32_t> members;
      double longest_wait = 0;
      for (const std::vector<std::uint32_t>& team : lobby.seating) {
        for (const std::uint32_t ticket : team) {
          members.push_back(positions_[ticket]);
          longest_wait = std::max(longest_wait, tickets_[members.back()].waited_seconds);
        }
      }
      if (is_acceptable(teams_of(fairest), longest_wait, rules_)) {
        std::ranges::sort(members);
        result_.matches.push_back({std::move(splits_[fairest]), std::move(members)});
      } else {
        queue.put_back(lobby.seating);
        may_anchor_[lobby.anchor] = false;
      }
    }
  }

  std::span<const Ticket> tickets_;
  const MatchmakingRules& rules_;
  const Predictor& predict_;
  std::vector<std::uint32_t> positions_;  // Of each ticket in the caller's queue.
  std::vector<Party> parties_;
  std::vector<double> strengths_;  // By entrant.
  std::vector<bool> may_anchor_;   // False once its nearest proved too far off.
  std::vector<Lobby> lobbies_;
  std::vector<Matchup> splits_;
  Matchmaking result_;
};

}  // namespace

Result<Matchmaking> matchmake(std::span<const Ticket> tickets, const MatchmakingRules& rules,
                              const Predictor& predict) {
  TEAMSKILL_TRY(check(tickets, rules));
  return Matchmaker(tickets, rules, predict).run();
}

}  // namespace teamskill
