// What the model keeps about a player besides the published belief. All zero is a fresh player.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ratings/chemistry/slopes.h"
#include "ratings/model.h"

namespace teamskill::chemistry {

// How a player's skill in one mode differs from their overall skill. In fixed point, to fit more.
class ModeSlot {
 public:
  LabelNumber mode() const { return static_cast<LabelNumber>(mode_and_matches_); }
  std::uint32_t matches() const { return mode_and_matches_ >> 8U; }
  double offset() const { return offset_ * offset_unit; }
  // The share of the prior variance that is left.
  double doubt() const { return 1 - known_ * known_unit; }

  // The slot after one more match in `played`.
  ModeSlot after(LabelNumber played, double new_offset, double new_doubt) const {
    const double steps = std::clamp(new_offset / offset_unit, -32767.0, 32767.0);
    ModeSlot slot;
    slot.mode_and_matches_ = (std::min(matches() + 1, matches_max) << 8U) | played;
    slot.offset_ = static_cast<std::int16_t>(steps + (steps < 0 ? -0.5 : 0.5));
    slot.known_ = static_cast<std::uint16_t>((1 - new_doubt) / known_unit);
    return slot;
  }

 private:
  static constexpr std::uint32_t matches_max = 0xFF'FFFF;
  static constexpr double offset_unit = 1.0 / 8192;
  static constexpr double known_unit = 1.0 / 65535;

  std::uint32_t mode_and_matches_ = 0;
  std::int16_t offset_ = 0;
  std::uint16_t known_ = 0;
};

// A player who takes up one more mode loses the one they played longest ago.
inline constexpr std::size_t player_modes_max = 10;

struct PlayerMemory {
  // The slot that holds `mode`, or else the one to give up for it.
  std::size_t slot_for(LabelNumber mode) const {
    std::size_t slot = 0;
    while (slot + 1 < modes.size() && modes[slot].mode() != mode && modes[slot].mode() != 0) ++slot;
    return slot;
  }

  // Skill less the published mean. Holding the difference lets a reset or an import move both.
  float unpublished = 0;
  // `skill_slopes` times the fitted weights at the last match. The change in that product since
  // is what the skill would have gained, had today's weights been used all along.
  float slopes_by_weights = 0;
  float form = 0;
  float recent_matches = 0;
  float quit_rate = 0;
  std::uint32_t experience = 0;  // Matches, counting some for an imported rating.
  VarianceSlopes variance_slopes;
  PackedSkillSlopes skill_slopes;
  std::array<ModeSlot, player_modes_max> modes;  // The latest first.
};

static_assert(sizeof(PlayerState) + sizeof(PlayerMemory) == 192, "A row is three cache lines.");

}  // namespace teamskill::chemistry
