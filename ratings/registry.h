// How `make_model` reaches each learner without seeing its definition.
#pragma once

#include <memory>

#include "ratings/model.h"

namespace teamskill {

using ModelResult = Result<std::unique_ptr<Model>>;

// The learner under the variant that `spec` names. Defined in ratings/variants/team_model.h, and
// instantiated by the learner's own file.
template <typename Learner>
ModelResult make_team_model(const ModelSpec& spec);

}  // namespace teamskill
