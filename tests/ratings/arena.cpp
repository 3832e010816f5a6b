#include "tests/ratings/arena.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace teamskill::arena {
namespace {

MatchList list_of(std::span<const Game> games, TimeMs time) {
  MatchList list;
  for (const Game& game : games) {
    Match match{.time = time,
                .first_team = static_cast<std::uint32_t>(list.teams.size()),
                .first_seat = static_cast<std::uint32_t>(list.seats.size()),
                .team_count = static_cast<std::uint16_t>(game.size())};
    for (const Side& side : game) {
      list.teams.push_back({.first_seat = static_cast<std::uint32_t>(list.seats.size()),
                            .size = static_cast<std::uint16_t>(side.players.size()),
                            .rank = side.rank});
      for (std::size_t seat = 0; seat < side.players.size(); ++seat) {
        list.seats.push_back({.player = static_cast<PlayerNumber>(side.players[seat]),
                              .weight = side.weights.empty() ? 1 : side.weights[seat]});
      }
    }
    match.seat_count = static_cast<std::uint16_t>(list.seats.size() - match.first_seat);
    list.matches.push_back(match);
  }
  return list;
}

std::vector<int> members_of(std::span<const Seat> seats, MemberMask mask) {
  std::vector<int> members;
  for (std::size_t seat = 0; seat < seats.size(); ++seat) {
    if (mask == whole_team || (mask >> seat & 1U) != 0) {
      members.push_back(static_cast<int>(seats[seat].player));
    }
  }
  std::ranges::sort(members);
  return members;
}

}  // namespace

Arena::Arena(const std::string& name, const std::map<std::string, std::string>& settings,
             const std::string& preset) {
  auto model = make_model({.name = name, .preset = preset, .settings = settings});
  if (!model) throw std::invalid_argument(model.error().message);
  model_ = std::move(*model);
}

PlayerState& Arena::player(int number) {
  std::vector<double>& row = rows_[number];
  if (row.empty()) {
    row.resize((sizeof(PlayerState) + model_->traits().player_extra_bytes) / sizeof(double));
    model_->start(*new (row.data()) PlayerState);
  }
  return *reinterpret_cast<PlayerState*>(row.data());
}

Rating Arena::rating(int number) {
  const Belief belief = player(number).belief;
  return {belief.mean, std::sqrt(belief.variance)};
}

void Arena::set(int number, Rating rating) {
  player(number).belief = {rating.mu, rating.sigma * rating.sigma};
}

std::vector<double> Arena::state() {
  std::vector<double> numbers;
  for (const auto& [number, row] : rows_) {
    numbers.insert(numbers.end(), {player(number).belief.mean, player(number).belief.variance});
  }
  for (const auto& [members, subgroup] : subgroups_) {
    numbers.insert(numbers.end(), {subgroup.belief.mean, subgroup.belief.variance});
  }
  return numbers;
}

std::vector<Forecast> Arena::run(std::span<const Game> games, bool rate) {
  const ModelTraits& traits = model_->traits();
  const MatchList list = list_of(games, now);
  std::vector<std::uint32_t> indexes(games.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::vector<PlayerState*> players(list.seats.size());
  std::ranges::transform(list.seats, players.begin(),
                         [&](const Seat& seat) { return &player(static_cast<int>(seat.player)); });

  std::vector<TeamSubgroups> subgroups;
  std::vector<std::vector<int>> keys;
  std::vector<SubgroupState> states;
  for (const Match& match : list.matches) {
    for (const Team& team : list.teams_of(match)) {
      const Levels levels = rated_levels(traits.subgroups, list.teams_of(match), team);
      subgroups.push_back({subgroup_masks(team.size, levels)});
      for (const MemberMask mask : subgroups.back().masks) {
        keys.push_back(members_of(list.seats_of(team), mask));
        states.push_back(subgroups_.contains(keys.back()) ? subgroup(keys.back())
                                                          : SubgroupState{});
      }
    }
  }
  SubgroupState* next = states.data();
  for (TeamSubgroups& team : subgroups) team.states = std::exchange(next, next + team.masks.size());

  const LabelNumbers no_labels;
  std::vector<MatchForecast> matches(games.size());
  std::vector<TeamForecast> teams(list.teams.size());
  std::vector<std::byte> lessons(games.size() * traits.lesson_bytes);
  const bool has_subgroups = traits.subgroups.kind != SubgroupRule::Kind::none;
  const Block block{.list = &list,
                    .matches = indexes,
                    .players = players.data(),
                    .subgroups = has_subgroups ? subgroups.data() : nullptr,
                    .labels = &no_labels,
                    .match_forecasts = matches.data(),
                    .team_forecasts = teams.data(),
                    .lessons = lessons.data()};
  if (rate) {
    model_->rate(block);
    model_->learn(lessons);
    const auto count_match = [&](auto& state) {
      ++state.matches;
      state.last_played = now;
    };
    for (PlayerState* each : players) count_match(*each);
    for (std::size_t at = 0; at < keys.size(); ++at) count_match(subgroup(keys[at]) = states[at]);
  } else {
    model_->predict(block);
  }

  std::vector<Forecast> forecasts;
  for (const Match& match : list.matches) {
    const auto first = teams.begin() + match.first_team;
    forecasts.push_back({matches[forecasts.size()], {first, first + match.team_count}});
  }
  return forecasts;
}

void Arena::play_duels(int count, const std::function<bool()>& first_wins) {
  const Game game = free_for_all(2);
  MatchList list = list_of({&game, 1}, now);
  const std::uint32_t only = 0;
  const std::array players = {&player(0), &player(1)};
  const std::array<TeamSubgroups, 2> no_subgroups{};
  const LabelNumbers no_labels;
  std::vector<std::byte> lesson(model_->traits().lesson_bytes);
  const Block block{.list = &list,
                    .matches = {&only, 1},
                    .players = players.data(),
                    .subgroups = no_subgroups.data(),
                    .labels = &no_labels,
                    .lessons = lesson.data()};
  for (int match = 1; match <= count; ++match) {
    list.teams[0].rank = first_wins() ? 1 : 3;
    model_->rate(block);
    model_->learn(lesson);
    for (PlayerState* each : players) ++each->matches;
    // Epochs are short at first, as the engine's are.
    if (match % (match < 1024 ? 32 : 1024) == 0) model_->end_epoch();
  }
}

std::vector<double> numbers_of(const Forecast& forecast) {
  std::vector<double> numbers = {forecast.match.quality, forecast.match.draw_probability,
                                 forecast.match.first_outperforms};
  for (const TeamForecast& team : forecast.teams) {
    numbers.insert(numbers.end(), {team.win_probability, team.strength, team.chemistry});
  }
  return numbers;
}

std::vector<int> players_from(int first, int count) {
  std::vector<int> players(static_cast<std::size_t>(count));
  std::iota(players.begin(), players.end(), first);
  return players;
}

Game free_for_all(int count) {
  Game game;
  for (const int player : players_from(0, count)) game.push_back({{player}, 1.0 + player});
  return game;
}

Game random_game(std::mt19937& random, int first) {
  Game game(random() % 2 == 0 ? 2 : 2 + random() % 4);
  const std::size_t even_size = random() % 2 == 0 ? 1 + random() % 8 : 0;
  const bool weighted = random() % 4 == 0;
  std::vector<int> benches = players_from(0, 5);
  std::ranges::shuffle(benches, random);
  for (Side& side : game) {
    // A team comes from one bench of eight, so that subgroups meet again.
    side.players = players_from(first + 8 * benches.back(), 8);
    benches.pop_back();
    std::ranges::shuffle(side.players, random);
    side.players.resize(even_size > 0 ? even_size : 1 + random() % 8);
    side.rank = static_cast<double>(random() % 5);
    side.weights.assign(side.players.size(), 1);
    for (std::size_t seat = 1; weighted && seat < side.weights.size(); ++seat) {
      side.weights[seat] = static_cast<double>(random() % 5) / 4;
    }
  }
  return game;
}

std::vector<std::string> model_names() {
  std::vector<std::string> names = {"chemistry"};
  for (const std::string& learner : learner_names) {
    for (const char* variant : {"", ":k3", ":allk", ":allk-ev", ":allk-ls"}) {
      names.push_back(learner + variant);
    }
  }
  return names;
}

}  // namespace teamskill::arena
