#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ratings/check.h"
#include "ratings/match.h"

namespace teamskill {

// Undoes the canonical order. Each result holds indexes into the list's teams or seats, in the
// order of the event, and lasts until the next call.
class ListingOrder {
 public:
  std::span<const std::uint32_t> teams(const MatchList& list, const Match& match) {
    return invert(list.teams_of(match), match.first_team);
  }
  std::span<const std::uint32_t> seats(const MatchList& list, const Team& team) {
    return invert(list.seats_of(team), team.first_seat);
  }

 private:
  template <typename Item>
  std::span<const std::uint32_t> invert(std::span<const Item> items, std::uint32_t index) {
    if (order_.size() < items.size()) order_.resize(items.size());
    for (const Item& item : items) {
      TEAMSKILL_CHECK(item.listed < items.size());
      order_[item.listed] = index++;
    }
    return {order_.data(), items.size()};
  }

  std::vector<std::uint32_t> order_;
};

}  // namespace teamskill
