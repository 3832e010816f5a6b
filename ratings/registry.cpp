#include "ratings/registry.h"

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

#include "ratings/chemistry/chemistry.h"

namespace teamskill {

struct RegisteredModel {
  std::string_view name;
  ModelResult (*make)(const ModelSpec&);
};

// `struct Name` declares the learner here, which an unnamed namespace would hide.
constexpr std::array registered_models = {
    RegisteredModel{"chemistry", make_chemistry},
    RegisteredModel{"trueskill", make_team_model<struct TrueSkill>},
    RegisteredModel{"glicko", make_team_model<struct Glicko>},
    RegisteredModel{"glicko2", make_team_model<struct Glicko2>},
    RegisteredModel{"elo", make_team_model<struct Elo>},
    RegisteredModel{"weng-lin", make_team_model<struct WengLin>},
};

ModelResult make_model(const ModelSpec& spec) {
  if (!spec.preset.empty() && spec.preset != "paper") {
    return Error{fmt::format("unknown preset \"{}\"; the only preset is paper", spec.preset)};
  }
  const std::string_view name = std::string_view(spec.name).substr(0, spec.name.find(':'));
  std::string names;
  for (const RegisteredModel& model : registered_models) {
    if (model.name == name) return model.make(spec);
    names.append(names.empty() ? "" : ", ").append(model.name);
  }
  return Error{fmt::format("unknown model \"{}\"; the models are {}", name, names)};
}

}  // namespace teamskill
