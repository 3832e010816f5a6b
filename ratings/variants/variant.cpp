#include "ratings/variants/variant.h"

#include <fmt/format.h>

#include <string_view>

namespace teamskill {

Result<Variant> Variant::from(const ModelSpec& spec) {
  const std::size_t colon = spec.name.find(':');
  const std::string name = colon == std::string::npos ? "k1" : spec.name.substr(colon + 1);
  Variant variant;
  variant.model_name = name == "k1" ? spec.name.substr(0, colon) : spec.name;
  variant.start_from_members = spec.preset != "paper";
  variant.size_max = match_players_max;
  if (name == "allk") {
    variant.kind = Kind::allk;
  } else if (name == "allk-ev") {
    variant.kind = Kind::allk_ev;
  } else if (name == "allk-ls") {
    variant.kind = Kind::allk_ls;
  } else if (name.size() == 2 && name >= "k1" && name <= "k6") {
    variant.size_max = static_cast<std::size_t>(name[1] - '0');
  } else {
    return Error{fmt::format(
        "unknown variant \"{}\"; the variants are k1 to k6, allk, allk-ev and allk-ls", name)};
  }
  return variant;
}

std::vector<Setting> Variant::settings() {
  constexpr Range share = {0, 1};
  return {
      {"subgroup_start",
       start_from_members,
       {"prior", "members"},
       "Whether a new subgroup starts as newcomers would, or from its members' ratings"},
      {"a2", own_shares[0], share, share, "The share of pairs against single players"},
      {"a3", own_shares[1], share, share, "The share of threes against smaller subgroups"},
      {"a4", own_shares[2], share, share, "The share of fours against smaller subgroups"},
      {"a5", own_shares[3], share, share, "The share of fives against smaller subgroups"},
      {"a6", own_shares[4], share, share, "The share of sixes against smaller subgroups"},
      {"a_team", own_shares[5], share, share, "The share of a whole team of seven or more"},
  };
}

std::vector<Setting> Variant::settings_in_use() {
  std::vector<Setting> all = settings();
  if (kind != Kind::allk) all.erase(all.begin() + (size_max > 1 ? 1 : 0), all.end());
  return all;
}

SubgroupRule Variant::subgroup_rule() const {
  if (size_max == 1) return {};
  return {.kind = SubgroupRule::Kind::shared_levels, .size_max = size_max};
}

}  // namespace teamskill
