// What the model keeps about a player besides the published belief. All zero is a fresh player.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ratings/chemistry/slopes.h"
#include "ratings/model.h"

namespace teamskill::chemistry {

// A number from 0 to 65535 / `Steps`, rounded down.
template <int Steps>
class Fixed {
 public:
  double get() const { return steps_ * (1.0 / Steps); }
  void set(double value) { steps_ = static_cast<std::uint16_t>(std::min(value * Steps, 65535.0)); }

 private:
  std::uint16_t steps_ = 0;
};

// How a player's skill in one mode differs from their overall skill. In fixed point, to fit more.
class ModeSlot {
 public:
  LabelNumber mode() const { return static_cast<LabelNumber>(mode_and_matches_); }
  std::uint32_t matches() const { return mode_and_matches_ >> 8U; }
  double offset() const { return offset_ * offset_unit; }
  // The share of the prior variance that is left.
  double doubt() const { return 1 - known_.get(); }

  // The slot after one more match in `played`.
  ModeSlot after(LabelNumber played, double new_offset, double new_doubt) const {
    const double steps = std::clamp(new_offset / offset_unit, -32767.0, 32767.0);
    ModeSlot slot;
    slot.mode_and_matches_ = (std::min(matches() + 1, matches_max) << 8U) | played;
    slot.offset_ = static_cast<std::int16_t>(steps + (steps < 0 ? -0.5 : 0.5));
    slot.known_.set(1 - new_doubt);
    return slot;
  }

 private:
  static constexpr std::uint32_t matches_max = 0xFF'FFFF;
  static constexpr double offset_unit = 1.0 / 8192;

  std::uint32_t mode_and_matches_ = 0;
  std::int16_t offset_ = 0;
  Fixed<65535> known_;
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
  Fixed<65535> quit_rate;
  // The prior variance of a mode's offset as of the last match, so that a row prints the same at
  // any time.
  Fixed<16384> mode_variance;
  std::uint32_t experience = 0;  // Matches, counting some for an imported rating.
  VarianceSlopes variance_slopes;
  PackedSkillSlopes skill_slopes;
  std::array<ModeSlot, player_modes_max> modes;  // The latest first.
};

static_assert(sizeof(PlayerState) + sizeof(PlayerMemory) == 192, "A row is three cache lines.");

}  // namespace teamskill::chemistry
