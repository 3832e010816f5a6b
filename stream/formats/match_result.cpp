#include "stream/formats/match_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stream/formats/text_index.h"

namespace teamskill {
namespace {

using Teams = std::span<TeamDraft>;

bool has_rank(const TeamDraft& team) { return !std::isnan(team.rank); }
bool has_score(const TeamDraft& team) { return !std::isnan(team.score); }
bool has_outcome(const TeamDraft& team) { return team.outcome != Outcome::none; }

// A team's result may be on each member's row or on just one. False if two rows disagree.
bool merge_number(double& team, double member) {
  if (std::isnan(team)) team = member;
  return std::isnan(member) || team == member;
}

template <typename Value>
bool merge_value(Value& team, Value member) {
  if (team == Value{}) team = member;
  return member == Value{} || team == member;
}

// One row's "Red" among the others' "red" would quietly make a further team. Only among a few is
// it likelier a slip than a coincidence.
Status check_spellings(Teams teams) {
  constexpr std::size_t few_max = 8;
  const auto bare = [](const TeamDraft& team) {
    return team.name.substr(0, team.name.find_last_not_of(". ") + 1);
  };
  for (std::size_t i = 1; i < teams.size() && teams.size() <= few_max; ++i) {
    for (const TeamDraft& other : teams.first(i)) {
      if (!same_ignoring_case(bare(teams[i]), bare(other))) continue;
      return Error{fmt::format("the teams {} and {} look like one team spelt two ways",
                               in_quotes(other.name), in_quotes(teams[i].name))};
    }
  }
  return {};
}

Error missing(Teams teams, bool (*has)(const TeamDraft&), std::string_view field) {
  const auto without = std::ranges::find_if_not(teams, has);
  return Error{fmt::format("teams[{}].{} is missing, though another team has one",
                           without - teams.begin(), field)};
}

Status set_outcomes_from_winner(MatchDraft& draft, const InputConfig& config) {
  const auto declare = [&](const auto& is_winner) {
    for (TeamDraft& team : draft.teams) {
      team.outcome = is_winner(team) ? Outcome::win : Outcome::loss;
    }
    return std::ranges::count(draft.teams, Outcome::win, &TeamDraft::outcome) == 1;
  };
  const auto is_named = [&](const TeamDraft& team) { return team.name == draft.winner; };
  const auto is_called = [&](const TeamDraft& team) {
    return same_ignoring_case(team.name, draft.winner) ||
           same_ignoring_case(team.side, draft.winner) ||
           same_ignoring_case(team.alias, draft.winner);
  };
  if (declare(is_named) || declare(is_called)) return {};
  if (parse_outcome(draft.winner, config.outcome_words) == Outcome::draw) {
    for (TeamDraft& team : draft.teams) team.outcome = Outcome::draw;
    return {};
  }
  // Where teams have names, a team's number could also be some player's id.
  const auto player = std::ranges::find(draft.players, draft.winner, &PlayerDraft::id);
  if (player != draft.players.end() && draft.teams[player->team].name.empty() &&
      declare([&](const TeamDraft& team) { return &team == &draft.teams[player->team]; })) {
    return {};
  }
  return Error{fmt::format("the winner, {}, is not one of the teams", in_quotes(draft.winner))};
}

Status set_ranks_from_outcomes(Teams teams) {
  if (!std::ranges::all_of(teams, has_outcome)) return missing(teams, has_outcome, "outcome");
  const auto count = [&](Outcome outcome) {
    return static_cast<std::size_t>(std::ranges::count(teams, outcome, &TeamDraft::outcome));
  };
  if (count(Outcome::win) == teams.size()) return Error{"every team's outcome is a win"};
  if (count(Outcome::draw) == 1) return Error{"only one team's outcome is a draw"};
  // A file that only flags winners shows a draw by flagging nobody.
  const auto is_level = [&](const TeamDraft& team) { return team.score == teams[0].score; };
  if (count(Outcome::loss) == teams.size() && !std::ranges::all_of(teams, is_level)) {
    return Error{"every team's outcome is a loss"};
  }
  for (TeamDraft& team : teams) team.rank = static_cast<double>(team.outcome);
  return {};
}

void find_places(Teams teams, std::vector<std::uint16_t>& places) {
  places.resize(teams.size());
  if (teams.size() == 2) {
    places[0] = static_cast<std::uint16_t>(1 + (teams[0].rank > teams[1].rank));
    places[1] = static_cast<std::uint16_t>(1 + (teams[1].rank > teams[0].rank));
    return;
  }
  thread_local std::vector<double> ranks;
  ranks.clear();
  for (const TeamDraft& team : teams) ranks.push_back(team.rank);
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  for (std::size_t i = 0; i < teams.size(); ++i) {
    const auto better = std::ranges::lower_bound(ranks, teams[i].rank) - ranks.begin();
    places[i] = static_cast<std::uint16_t>(better + 1);
  }
}

}  // namespace

Status merge_flat_teams(MatchDraft& draft) {
  const auto is_named = [](const TeamDraft& team) { return !team.name.empty(); };
  if (std::ranges::none_of(draft.teams, is_named)) return {};

  thread_local TextIndex names;
  names.clear();
  std::size_t team_count = 0;
  bool scores_are_personal = false;
  for (PlayerDraft& player : draft.players) {
    const TeamDraft member = draft.teams[player.team];
    if (!is_named(member)) return Error{fmt::format("player {} has no team", in_quotes(player.id))};
    player.team = names.number(member.name);
    TeamDraft& team = draft.teams[player.team];
    if (player.team == team_count) {
      team = member;
      ++team_count;
    }
    scores_are_personal |= !merge_number(team.score, member.score);
    if (!merge_number(team.rank, member.rank) || !merge_value(team.outcome, member.outcome) ||
        !merge_value(team.side, member.side)) {
      return Error{fmt::format("the players of team {} have different results or sides",
                               in_quotes(member.name))};
    }
  }
  draft.teams.resize(team_count);
  if (team_count > 2) TEAMSKILL_TRY(check_spellings(draft.teams));
  if (!scores_are_personal) return {};
  if (draft.winner.empty() && !has_rank(draft.teams[0]) && !has_outcome(draft.teams[0])) {
    return Error{"team-mates have different scores, and nothing else says which team won"};
  }
  for (TeamDraft& team : draft.teams) team.score = no_score;
  return {};
}

Status settle_result(MatchDraft& draft, const InputConfig& config,
                     std::vector<std::uint16_t>& places) {
  const Teams teams = draft.teams;
  if (draft.drawn) {
    for (TeamDraft& team : teams) team.rank = 1;
  }
  std::size_t ranked = 0;
  std::size_t scored = 0;
  for (const TeamDraft& team : teams) {
    ranked += has_rank(team);
    scored += has_score(team);
  }
  if (config.lower_score_wins) {
    for (TeamDraft& team : teams) team.score = 0.0 - team.score;
  }
  if (ranked > 0) {
    if (ranked < teams.size()) return missing(teams, has_rank, "rank");
  } else if (std::ranges::any_of(teams, has_outcome)) {
    TEAMSKILL_TRY(set_ranks_from_outcomes(teams));
  } else if (!draft.winner.empty()) {
    TEAMSKILL_TRY(set_outcomes_from_winner(draft, config));
    TEAMSKILL_TRY(set_ranks_from_outcomes(teams));
  } else if (scored > 0) {
    if (scored < teams.size()) return missing(teams, has_score, "score");
    for (TeamDraft& team : teams) team.rank = -team.score;
  } else {
    return Error{"the match has no result: give each team a rank, an outcome or a score"};
  }

  find_places(teams, places);
  for (std::size_t i = 0; i < teams.size(); ++i) {
    if (ranked == 0) teams[i].rank = places[i];
    if (scored < teams.size()) teams[i].score = no_score;
  }
  return {};
}

}  // namespace teamskill
