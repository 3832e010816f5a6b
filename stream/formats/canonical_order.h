// Sorts a draft's players and teams by their ids, so that the listing leaves no trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "stream/formats/match_draft.h"

namespace teamskill {

// Kept from match to match, for its memory.
class CanonicalOrder {
 public:
  // Brings each team's players together in the draft, still as they were listed.
  void group(MatchDraft& draft);
  // After `group`. Every team must have a player, and statistics must be sorted by name.
  void sort(const MatchDraft& draft);

  std::uint32_t first_player(std::size_t team) const { return starts_[team]; }
  std::uint32_t team_size(std::size_t team) const { return starts_[team + 1] - starts_[team]; }

  // These give listed positions, in canonical order.
  std::span<const std::uint32_t> teams() const { return {team_order_.data(), team_count_}; }
  std::span<const std::uint32_t> players(std::size_t team) const {
    return {player_order_.data() + starts_[team], team_size(team)};
  }
  // Of the players' ids, as the draft lists them. Comparing these nearly always decides an order.
  const TextHead* heads() const { return player_heads_.data(); }

 private:
  void regroup(MatchDraft& draft);
  bool team_comes_first(const MatchDraft& draft, std::uint32_t first, std::uint32_t second) const;

  std::size_t team_count_ = 0;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> team_order_;
  std::vector<std::uint32_t> player_order_;
  std::vector<TextHead> team_heads_;
  std::vector<TextHead> player_heads_;
  std::vector<PlayerDraft> regrouped_;
};

}  // namespace teamskill
