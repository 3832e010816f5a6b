// The TeamSkill variants: DeLong, Pathak, Erickson, Perrino, Shim and Srivastava, "TeamSkill:
// Modeling Team Chemistry in Online Multi-Player Games", 2011.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ratings/model.h"
#include "ratings/settings.h"

namespace teamskill {

// Which subgroups are rated, and how their ratings combine into a team's skill.
struct Variant {
  enum class Kind : std::uint8_t {
    one_level,  // k1 to k6: the largest rated level up to `size_max`.
    allk,       // Each level blended with those below it.
    allk_ev,    // The average of the levels, over subgroups with history.
    allk_ls,    // The same, without those inside a larger subgroup that has history.
  };

  // Reads what follows the colon in `spec.name`, and applies the preset.
  static Result<Variant> from(const ModelSpec& spec);

  // Every variant accepts all of these, so that one set of options serves a backtest of many.
  std::vector<Setting> settings();
  std::vector<Setting> settings_in_use();

  SubgroupRule subgroup_rule() const;

  // Under allk, the share of a level's own ratings against those of the levels below.
  double own_share(std::size_t subgroup_size) const {
    return own_shares[std::min(subgroup_size, every_subset_team_max + 1) - 2];
  }

  std::string model_name;
  Kind kind = Kind::one_level;
  std::size_t size_max = 1;
  bool start_from_members = true;
  std::array<double, every_subset_team_max> own_shares = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5};
};

}  // namespace teamskill
