#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "stream/admin/actions.h"
#include "stream/service/housekeeper.h"
#include "stream/service/recompute.h"

namespace teamskill {
namespace {

constexpr double default_lines = 1000;
constexpr double lines_max = 1'000'000;

bool differ(const Belief& one, const Belief& other) {
  return one.mean != other.mean || one.variance != other.variance;
}

std::string_view result_of(const Team& own, std::span<const Team> teams) {
  const auto ahead =
      std::ranges::count_if(teams, [&](const Team& team) { return team.rank < own.rank; });
  if (ahead > 0) return "loss";
  return std::ranges::count(teams, own.rank, &Team::rank) > 1 ? "draw" : "win";
}

// One player's story, told while history is rated again.
class Story {
 public:
  Story(PlayerNumber player, const Ledger& ledger, std::size_t limit)
      : player_(player), ledger_(ledger), limit_(limit) {}

  void add_batch(const Batch& batch) {
    const MatchList& list = batch.list;
    for (std::size_t match = 0; match < list.matches.size(); ++match) {
      for (const Team& team : list.teams_of(list.matches[match])) {
        for (const Seat& seat : list.seats_of(team)) {
          if (seat.player == player_) add_match(batch, match, team, seat);
        }
      }
    }
  }

  void add_command(const PoolCommand& command, const PoolSnapshot& after) {
    if (!command.revises() || !after.ladder().has_rating(player_)) return;
    const PlayerState row = after.ladder().players({&player_, 1})[0];
    const auto* season = command.as<CloseSeason>();
    const bool imports = command.as<Import>() != nullptr;
    if (imports && last_ && !differ(last_->belief, row.belief)) return;

    Json line{{"cause", "recompute"},
              {"time", json_time(command.time)},
              {"revision", after.totals.revision},
              {"reason", command.reason}};
    if (season != nullptr) line["season"] = season->table.name;
    if (imports || season != nullptr) {
      line["cause"] = imports ? "import" : "season";
      add_change(line, last_ ? std::optional(last_->belief) : std::nullopt, row);
    }
    add_line(line);
  }

  std::string text() const {
    std::string text;
    for (const std::string& line : lines_) text.append(line).push_back('\n');
    return text;
  }

 private:
  void add_match(const Batch& batch, std::size_t index, const Team& team, const Seat& seat) {
    const MatchList& list = batch.list;
    const Match& match = list.matches[index];
    const Rated& rated = batch.rated.front();
    const TeamForecast& forecast =
        rated.forecasts.teams[static_cast<std::size_t>(&team - list.teams.data())];
    const auto at = static_cast<std::size_t>(&seat - list.seats.data());
    const std::string_view id = batch.origins[index].id;

    Json line{{"cause", "match"},
              {"seq", match.seq},
              {"id", id.empty() ? Json() : Json(id)},
              {"time", json_time(match.time)},
              {"result", result_of(team, list.teams_of(match))},
              {"rank", team.rank},
              {"teams", match.team_count},
              {"win_probability", forecast.win_probability},
              {"chemistry", forecast.chemistry}};
    if (match.mode != no_label) line["mode"] = list.labels[match.mode];
    if (seat.weight != 1) line["weight"] = seat.weight;
    if (seat.quit) line["quit"] = true;
    if (ledger_.edits.contains(match.seq)) line["corrected"] = true;
    if (const Belief& before = rated.before[at]; last_ && differ(last_->belief, before)) {
      const auto idle = static_cast<double>(idle_ms(last_->last_played, match.time));
      line["drift"] = {{"idle_days", idle / ms_per_day},
                       {"mu", before.mean - last_->belief.mean},
                       {"sigma", std::sqrt(before.variance) - std::sqrt(last_->belief.variance)}};
    }
    add_change(line, rated.before[at], rated.after[at]);
    add_line(line);
  }

  void add_change(Json& line, const std::optional<Belief>& before, const PlayerState& after) {
    line["mu_before"] = before ? Json(before->mean) : Json();
    line["sigma_before"] = before ? Json(std::sqrt(before->variance)) : Json();
    line["mu"] = after.belief.mean;
    line["sigma"] = std::sqrt(after.belief.variance);
    last_ = after;
  }

  void add_line(const Json& line) {
    if (lines_.size() == limit_) lines_.pop_front();
    lines_.push_back(json_text(line));
  }

  PlayerNumber player_;
  const Ledger& ledger_;
  std::size_t limit_;
  std::optional<PlayerState> last_;
  std::deque<std::string> lines_;
};

}  // namespace

Granted<AdminAnswer> explain_player(const AdminAccess& access, Arguments& arguments) {
  const std::string name = arguments.required_text("player");
  const double limit = arguments.number("limit", 1, lines_max).value_or(default_lines);
  TEAMSKILL_TRY(arguments.check());
  // It takes a second pool's memory, so only one runs at a time.
  const auto turn = access.housekeeper.reserve();
  auto state = committed_state(access.context);
  TEAMSKILL_TRY(state);
  state->snapshot.reset();
  const PlayerNumber player = state->roster->find(name);
  if (player >= state->cursor.mark.roster_size) {
    return Refusal{Refusal::Kind::not_found, fmt::format("the pool has no player {}", name)};
  }

  const std::uint64_t end = state->cursor.entry;
  const auto recompute = Recompute::start(access.context, state->ledger, state->roster, end,
                                          Recompute::Start::earliest);
  if (!recompute) return refusal_of(recompute.error());
  Story story(player, *state->ledger, static_cast<std::size_t>(limit));
  const auto told =
      (*recompute)
          ->advance_to(end, {[&](const Batch& batch) { story.add_batch(batch); },
                             [&](const PoolCommand& command, const PoolSnapshot& after) {
                               story.add_command(command, after);
                             }});
  if (!told) return refusal_of(told.error());
  return whole_answer(story.text(), true);
}

}  // namespace teamskill
