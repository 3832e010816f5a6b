#pragma once

#include <memory>
#include <string_view>

#include "app/options.h"
#include "ratings/result.h"

namespace teamskill {

struct CommandHelp {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
};

// One verb of the program. Results go to stdout; progress and summaries go to stderr. An error is
// returned, not printed. `all_commands` lists the verbs.
class Command {
 public:
  virtual ~Command() = default;
  virtual CommandHelp help() const = 0;
  virtual void declare(Options& options) = 0;
  // Checks the options before any work is done. An error is wrong usage: exit status 2.
  virtual Status prepare() { return {}; }
  // An error is exit status 1.
  virtual Status run() = 0;
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace teamskill
