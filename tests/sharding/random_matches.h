#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "ratings/match.h"

namespace teamskill {

// A match as a test spells it: the teams, best first, each sorted as the canonical order has it.
inline void add_match(MatchList& list, const std::vector<std::vector<PlayerNumber>>& teams, Seq seq,
                      std::uint16_t party = 0) {
  Match match{seq, static_cast<TimeMs>(seq) * 3'600'000,
              static_cast<std::uint32_t>(list.teams.size()),
              static_cast<std::uint32_t>(list.seats.size())};
  for (const auto& players : teams) {
    list.teams.push_back({.first_seat = static_cast<std::uint32_t>(list.seats.size()),
                          .size = static_cast<std::uint16_t>(players.size()),
                          .listed = match.team_count,
                          .rank = 1.0 + match.team_count});
    for (const PlayerNumber player : players)
      list.seats.push_back({.player = player, .party = party});
    ++match.team_count;
    match.seat_count += players.size();
  }
  list.matches.push_back(match);
}

struct Traffic {
  std::uint64_t seed = 1;
  std::size_t matches = 1000;
  PlayerNumber players = 100;
  std::vector<std::size_t> team_sizes{4};
  bool one_busy_player = false;
  bool oddities = false;  // Draws, third teams, parties, anonymous players, weights and modes.
};

// Half the teams are neighbours, so that subgroups return however many players there are.
inline MatchList random_matches(const Traffic& traffic) {
  std::mt19937_64 random(traffic.seed);
  const auto sometimes = [&] { return traffic.oddities && random() % 8 == 0; };
  const auto any_size = [&] { return traffic.team_sizes[random() % traffic.team_sizes.size()]; };
  MatchList list;
  list.labels = {"", "ctf", "slayer"};
  for (Seq seq = 1; seq <= traffic.matches; ++seq) {
    std::vector<std::vector<PlayerNumber>> teams(sometimes() ? 3 : 2);
    std::set<PlayerNumber> taken;
    const std::size_t usual_size = any_size();
    for (auto& team : teams) {
      const std::size_t size = sometimes() ? any_size() : usual_size;
      const bool neighbours = random() % 2 == 0;
      std::uint64_t next = traffic.one_busy_player && taken.empty() ? 0 : random();
      for (; team.size() < size; next = neighbours ? next + 1 + random() % 2 : random()) {
        if (taken.insert(next % traffic.players).second) team.push_back(next % traffic.players);
      }
      if (sometimes()) team.back() = anonymous_player;
      std::ranges::sort(team);
    }
    add_match(list, teams, seq);
    Match& match = list.matches.back();
    if (sometimes()) list.teams.back().rank = 1;
    if (sometimes()) list.seats.back().weight = 0.5;
    if (sometimes()) match.mode = 1 + random() % 2;
    if (sometimes()) {
      for (std::size_t i = 0; i < std::min<std::size_t>(3, teams.front().size()); ++i) {
        list.seats[match.first_seat + i].party = 1;
      }
    }
  }
  return list;
}

// The matches from `begin`, at most `count`, as a list of their own.
inline MatchList slice(const MatchList& all, std::size_t begin, std::size_t count) {
  MatchList list;
  list.labels = all.labels;
  for (std::size_t i = begin; i < std::min(all.matches.size(), begin + count); ++i) {
    Match& match = list.matches.emplace_back(all.matches[i]);
    match.first_team = static_cast<std::uint32_t>(list.teams.size());
    match.first_seat = static_cast<std::uint32_t>(list.seats.size());
    for (const Team& team : all.teams_of(all.matches[i])) {
      list.teams.emplace_back(team).first_seat = static_cast<std::uint32_t>(list.seats.size());
      for (const Seat& seat : all.seats_of(team)) list.seats.push_back(seat);
    }
  }
  return list;
}

}  // namespace teamskill
