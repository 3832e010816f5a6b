#include "app/command.h"

namespace teamskill {

std::unique_ptr<Command> make_rate_command();
std::unique_ptr<Command> make_backtest_command();
std::unique_ptr<Command> make_tune_command();
std::unique_ptr<Command> make_generate_command();
std::unique_ptr<Command> make_replay_command();
std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_admin_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_rate_command());
  commands.push_back(make_backtest_command());
  commands.push_back(make_tune_command());
  commands.push_back(make_generate_command());
  commands.push_back(make_replay_command());
  commands.push_back(make_serve_command());
  commands.push_back(make_admin_command());
  return commands;
}

}  // namespace teamskill
