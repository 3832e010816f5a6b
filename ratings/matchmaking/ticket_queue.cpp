#include "ratings/matchmaking/ticket_queue.h"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace teamskill {

TicketQueue::TicketQueue(std::span<const Party> parties, std::span<const double> skills)
    : parties_(parties), skills_(skills), free_(parties.size()) {
  for (std::uint32_t ticket = 0; ticket < parties.size(); ++ticket) put(ticket);
}

std::optional<Seating> TicketQueue::take_lobby(std::uint32_t anchor, std::size_t teams,
                                               std::size_t team_size) {
  if (hopeless_sizes_.contains(parties_[anchor].size())) return std::nullopt;
  // Going by skill can use up the small tickets that the last team needed.
  for (const Preference preference : {Preference::nearest, Preference::largest}) {
    Seating seating(teams);
    seating[0].push_back(anchor);
    take(anchor);
    if (fill(seating, team_size, preference)) return seating;
    for (const std::vector<std::uint32_t>& team : seating) {
      for (const std::uint32_t ticket : team) put(ticket);
    }
  }
  hopeless_sizes_.insert(parties_[anchor].size());
  return std::nullopt;
}

void TicketQueue::put_back(const Seating& seating) {
  hopeless_sizes_.clear();
  for (const std::vector<std::uint32_t>& team : seating) {
    for (const std::uint32_t ticket : team) put(ticket);
  }
}

bool TicketQueue::fill(Seating& seating, std::size_t team_size, Preference preference) {
  const std::uint32_t anchor = seating[0][0];
  for (std::vector<std::uint32_t>& team : seating) {
    team.reserve(team_size);
    for (std::size_t room = team_size - (team.empty() ? 0 : parties_[anchor].size()); room > 0;) {
      const std::optional<std::uint32_t> ticket = choose(skills_[anchor], room, preference);
      if (!ticket) return false;
      take(*ticket);
      team.push_back(*ticket);
      room -= parties_[*ticket].size();
    }
  }
  return true;
}

std::optional<std::uint32_t> TicketQueue::choose(double skill, std::size_t room,
                                                 Preference preference) const {
  std::optional<std::uint32_t> chosen;
  const auto consider = [&](std::uint32_t ticket) {
    if (!chosen || std::pair(std::abs(skills_[ticket] - skill), ticket) <
                       std::pair(std::abs(skills_[*chosen] - skill), *chosen)) {
      chosen = ticket;
    }
  };
  for (const auto& [size, tickets] : by_size_) {
    if (size > room) break;
    if (tickets.empty() || !can_fill(room - size, size)) continue;
    if (preference == Preference::largest) chosen.reset();
    const auto above = tickets.lower_bound({skill, 0});
    if (above != tickets.end()) consider(above->second);
    if (above != tickets.begin())
      consider(tickets.lower_bound({std::prev(above)->first, 0})->second);
  }
  return chosen;
}

// Whether the free tickets, less one of `taken_size`, have some that add up to `room`.
bool TicketQueue::can_fill(std::size_t room, std::size_t taken_size) const {
  std::bitset<matchup_players_max / 2 + 1> reachable = 1;
  for (const auto& [size, tickets] : by_size_) {
    if (size > room || reachable[room]) break;
    const std::size_t usable = std::min(tickets.size() - (size == taken_size ? 1 : 0), room / size);
    if (usable * size == room) return true;
    for (std::size_t i = 0; i < usable; ++i) reachable |= reachable << size;
  }
  return reachable[room];
}

void TicketQueue::take(std::uint32_t ticket) {
  by_size_[parties_[ticket].size()].erase({skills_[ticket], ticket});
  free_[ticket] = false;
}

void TicketQueue::put(std::uint32_t ticket) {
  by_size_[parties_[ticket].size()].emplace(skills_[ticket], ticket);
  free_[ticket] = true;
}

}  // namespace teamskill
