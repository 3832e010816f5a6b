// The default model: a team's performance is a sum of Gaussian terms (skill, form, mode, synergy,
// side and more) whose shared weights it fits to the pool as it goes. See docs/chemistry.md.
#pragma once

#include <memory>

#include "ratings/model.h"
#include "ratings/result.h"

namespace teamskill {

[[nodiscard]] Result<std::unique_ptr<Model>> make_chemistry(const ModelSpec& spec);

}  // namespace teamskill
