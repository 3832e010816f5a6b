#include "app/command.h"

namespace teamskill {

std::unique_ptr<Command> make_rate_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_rate_command());
  return commands;
}

}  // namespace teamskill
