#pragma once

#include <string>

#include "stream/load/generator.h"

namespace teamskill {

// A whole synthetic history, one match a line.
inline std::string generated_history(const ScenarioOptions& scenario) {
  Result<Generator> generator = Generator::create({.scenario = scenario});
  TextBuffer text;
  while (generator->append_match(text)) {
  }
  return std::string(text.view());
}

}  // namespace teamskill
