#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>

#include "ratings/check.h"
#include "stream/batch.h"
#include "stream/formats/utf8.h"

namespace teamskill {

// What the rest of the program takes for granted about a decoded batch.
inline void check_sound(const Batch& batch) {
  const MatchList& list = batch.list;
  TEAMSKILL_CHECK(list.matches.size() + batch.rejections.size() == batch.events.size());
  TEAMSKILL_CHECK(batch.names.size() == list.seats.size());
  for (const Rejection& rejection : batch.rejections) {
    TEAMSKILL_CHECK(is_utf8(rejection.message) && !rejection.message.contains('\n'));
  }
  for (const Match& match : list.matches) {
    TEAMSKILL_CHECK(match.team_count >= 2);
    std::set<std::string_view> players;
    for (const Team& team : list.teams_of(match)) {
      TEAMSKILL_CHECK(std::isfinite(team.rank) && !std::isinf(team.score));
      const auto names = std::span(batch.names).subspan(team.first_seat, team.size);
      TEAMSKILL_CHECK(std::ranges::is_sorted(names, {}, &PlayerName::text));
      double weight = 0;
      for (std::size_t i = 0; i < team.size; ++i) {
        const Seat& seat = list.seats_of(team)[i];
        const std::string_view name = names[i].text();
        TEAMSKILL_CHECK(!name.empty() && name.size() <= id_bytes_max && is_utf8(name));
        TEAMSKILL_CHECK(names[i].hash == player_name(name).hash);
        TEAMSKILL_CHECK(seat.player == anonymous_player || players.insert(name).second);
        TEAMSKILL_CHECK(seat.weight >= 0 && seat.weight <= 1 && seat.listed < team.size);
        weight += seat.weight;
      }
      TEAMSKILL_CHECK(weight > 0);
    }
  }
}

}  // namespace teamskill
