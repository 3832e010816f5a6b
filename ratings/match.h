// Matches as the models see them: flat arrays, players by number, in canonical order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace teamskill {

// Milliseconds since 1970 UTC. Plain, because <chrono> would double the cost of this header.
using TimeMs = std::int64_t;
inline constexpr TimeMs no_time = std::numeric_limits<TimeMs>::min();
inline constexpr TimeMs ms_per_day = 86'400'000;

// Never negative. A history may have no times at all, and then nobody is ever idle.
constexpr TimeMs idle_ms(TimeMs last_played, TimeMs at) {
  if (last_played == no_time || at <= last_played) return 0;
  TimeMs idle = 0;
  return __builtin_sub_overflow(at, last_played, &idle) ? std::numeric_limits<TimeMs>::max() : idle;
}

using Seq = std::uint64_t;  // A match's permanent number in its pool, from 1.

// Numbers only find a player's row. No result may depend on one.
using PlayerNumber = std::uint32_t;
inline constexpr PlayerNumber unnumbered_player = 0xFFFF'FFFF;  // Named, but not yet in the pool.
inline constexpr PlayerNumber anonymous_player = 0xFFFF'FFFE;   // New each time, never stored.

// A mode, side or statistic name, as an index into MatchList::labels.
using LabelIndex = std::uint32_t;
inline constexpr LabelIndex no_label = 0;

inline constexpr std::size_t match_players_max = 10'000;
inline constexpr std::size_t id_bytes_max = 256;
inline constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

struct Stat {
  LabelIndex name = no_label;
  float value = 0;
};

// One player's part in one match.
struct Seat {
  PlayerNumber player = unnumbered_player;
  std::uint16_t listed = 0;  // Position within the team in the event.
  std::uint16_t party = 0;   // 0 is none; parties are numbered within a team, in seat order.
  double weight = 1;         // Already 1 for a player who quit on a side that did not win.
  std::uint32_t first_stat = 0;
  std::uint16_t stat_count = 0;  // Sorted by name.
  bool quit = false;
};

struct Team {
  std::uint32_t first_seat = 0;
  std::uint16_t size = 0;
  std::uint16_t listed = 0;  // Position in the event.
  LabelIndex side = no_label;
  double rank = 0;          // Lower is better and equal is a tie; gaps mean nothing.
  double score = no_score;  // Higher is better: negated where the pool counts lower as better.
};

// Seats are sorted by id bytes within a team, and teams by their ids, so neither the listing nor
// the result shows in the order. A match's teams are adjacent, and so are its seats.
struct Match {
  Seq seq = 0;
  TimeMs time = no_time;  // The event's own until the pool accepts it, then the effective time.
  std::uint32_t first_team = 0;
  std::uint32_t first_seat = 0;
  std::uint16_t team_count = 0;
  std::uint16_t seat_count = 0;
  LabelIndex mode = no_label;
};

// Dropping a match from `matches` leaves its teams and seats behind, unused, so walk from there.
struct MatchList {
  std::vector<Match> matches;
  std::vector<Team> teams;
  std::vector<Seat> seats;
  std::vector<Stat> stats;
  std::vector<std::string> labels{""};

  std::span<const Team> teams_of(const Match& match) const {
    return {teams.data() + match.first_team, match.team_count};
  }
  std::span<const Seat> seats_of(const Match& match) const {
    return {seats.data() + match.first_seat, match.seat_count};
  }
  std::span<const Seat> seats_of(const Team& team) const {
    return {seats.data() + team.first_seat, team.size};
  }
  std::span<const Stat> stats_of(const Seat& seat) const {
    return {stats.data() + seat.first_stat, seat.stat_count};
  }

  // Keeps the memory for the next batch.
  void clear() {
    matches.clear();
    teams.clear();
    seats.clear();
    stats.clear();
    labels.resize(1);
  }
};

}  // namespace teamskill
