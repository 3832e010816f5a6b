// Decoded matches as short text, for tests to compare.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <vector>

#include "stream/batch.h"
#include "stream/formats/time_text.h"

namespace teamskill {

inline std::string show_seat(const Batch& batch, std::size_t index) {
  const Seat& seat = batch.list.seats[index];
  std::string text(batch.names[index].text());
  if (seat.player == anonymous_player) text += "?";
  if (seat.weight != 1) text += fmt::format("*{}", seat.weight);
  if (seat.quit) text += "!";
  if (seat.party != 0) text += fmt::format("&{}", seat.party);
  for (const Stat& stat : batch.list.stats_of(seat)) {
    text += fmt::format("({}={})", batch.list.labels[stat.name], stat.value);
  }
  return text;
}

// Each event in order. A match is "id time mode: ana,bo #rank =score @side / ...", without the
// parts that it lacks, and a rejection is "reason: message".
inline std::vector<std::string> show(const Batch& batch) {
  std::vector<std::string> lines(batch.events.size());
  for (const Rejection& rejection : batch.rejections) {
    lines[rejection.event] = fmt::format("{}: {}", rejection.reason, rejection.message);
  }
  const MatchList& list = batch.list;
  for (std::size_t i = 0; i < list.matches.size(); ++i) {
    const Match& match = list.matches[i];
    std::string& line = lines[batch.origins[i].event];
    const auto add = [&](std::string_view word) {
      if (!word.empty()) line.append(line.empty() ? "" : " ").append(word);
    };
    add(batch.origins[i].id);
    add(match.time == no_time ? "" : format_time(match.time));
    add(list.labels[match.mode]);
    if (!line.empty()) line += ":";
    for (const Team& team : list.teams_of(match)) {
      if (team.first_seat != match.first_seat) add("/");
      add(show_seat(batch, team.first_seat));
      for (std::size_t seat = 1; seat < team.size; ++seat) {
        line += "," + show_seat(batch, team.first_seat + seat);
      }
      add(fmt::format("#{}", team.rank));
      if (!std::isnan(team.score)) add(fmt::format("={}", team.score));
      if (team.side != no_label) add("@" + list.labels[team.side]);
    }
  }
  return lines;
}

}  // namespace teamskill
