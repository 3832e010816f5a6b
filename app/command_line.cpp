#include "app/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <set>

#include "app/command.h"
#include "app/config_file.h"
#include "app/terminal.h"

namespace teamskill {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

// A command, and the text that the command line gave each of its options.
struct Verb {
  std::unique_ptr<Command> command;
  Options options;
  CLI::App* parser = nullptr;
  std::deque<std::vector<std::string>> given;
  std::string config_path;
};

void declare(CLI::App& parser, const Option& option, std::vector<std::string>& given) {
  if (option.is_flag()) {
    parser.add_flag_callback(option.names, [&given] { given = {"true"}; }, option.help);
    return;
  }
  CLI::Option* added = nullptr;
  if (option.is_repeatable()) {
    added = parser.add_option(option.names, given, option.help);
    added->allow_extra_args(option.is_positional());
  } else {
    added = parser.add_option_function<std::string>(
        option.names, [&given](const std::string& text) { given = {text}; }, option.help);
  }
  added->type_name(option.value_name())->default_str(option.default_text());
}

void declare(CLI::App& program, Verb& verb) {
  const CommandHelp help = verb.command->help();
  verb.parser = program.add_subcommand(std::string(help.name), std::string(help.summary));
  verb.command->declare(verb.options);
  for (const Option& option : verb.options.options) {
    declare(*verb.parser, option, verb.given.emplace_back());
  }
  verb.parser->add_option("-c,--config", verb.config_path, "Read options from a TOML file")
      ->type_name("FILE");
}

// One file may serve every command, so a key is unknown only if none of them has it.
Status check_keys(const ConfigFile& file, const std::string& path, const std::deque<Verb>& verbs) {
  std::set<std::string> keys;
  std::set<std::string> tables;
  for (const Verb& verb : verbs) {
    for (const Option& option : verb.options.options) keys.insert(option.config_key());
    for (const auto& table : verb.options.tables) tables.insert(table.first);
  }
  for (const auto& [key, values] : file.options) {
    if (key.empty() || !keys.contains(key)) {
      return Error{fmt::format(
          "{}: unknown key `{}`; keys are the long options, and a model's go under [parameters]",
          path, key)};
    }
  }
  for (const auto& [name, table] : file.tables) {
    if (!tables.contains(name)) {
      return Error{fmt::format("{}: unknown table [{}]; the tables are {}", path, name,
                               fmt::join(tables, ", "))};
    }
  }
  return {};
}

Status configure(Verb& verb, const std::deque<Verb>& verbs) {
  ConfigFile file;
  if (!verb.config_path.empty()) {
    auto read = read_config_file(verb.config_path);
    TEAMSKILL_TRY(read);
    file = std::move(*read);
    TEAMSKILL_TRY(check_keys(file, verb.config_path, verbs));
  }
  for (const auto& [name, table] : verb.options.tables) *table = file.tables[name];
  for (std::size_t i = 0; i < verb.given.size(); ++i) {
    const Option& option = verb.options.options[i];
    const bool in_file = verb.given[i].empty() && file.options.contains(option.config_key());
    const auto& values = in_file ? file.options.at(option.config_key()) : verb.given[i];
    if (values.empty()) {
      if (option.required) return Error{fmt::format("{} is required", option.long_name())};
    } else if (const Status set = option.set(values); !set) {
      return Error{in_file ? fmt::format("{}: {} {}", verb.config_path, option.config_key(),
                                         set.error().message)
                           : fmt::format("{} {}", option.long_name(), set.error().message)};
    }
  }
  return verb.command->prepare();
}

int report(std::string_view message, int status) {
  fmt::print(stderr, "teamskill: {}\n", printable(message));
  return status;
}

int parse_and_run(int argc, const char* const* argv) {
  CLI::App program("Skill ratings for team games, from files or Kafka.", "teamskill");
  program.set_version_flag("--version", "teamskill " TEAMSKILL_VERSION);
  program.require_subcommand(0, 1);
  std::deque<Verb> verbs;
  for (auto& command : all_commands()) {
    verbs.emplace_back().command = std::move(command);
    declare(program, verbs.back());
  }
  const auto chosen = [&]() -> Verb* {
    const auto found =
        std::ranges::find_if(verbs, [](Verb& verb) { return verb.parser->parsed(); });
    return found == verbs.end() ? nullptr : &*found;
  };

  try {
    program.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    // CLI11 would reflow a footer, and so spoil a command that is meant to be pasted.
    fmt::print("{}\nExample:\n  {}\n", program.help(),
               chosen() ? chosen()->command->help().example : "teamskill rate --help");
    return 0;
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    if (!chosen() && argc > 1) {
      return report(fmt::format("\"{}\" is no command; see `teamskill --help`", argv[1]),
                    exit_usage);
    }
    const std::string verb = chosen() ? chosen()->parser->get_name() + " " : "";
    return report(fmt::format("{}; see `teamskill {}--help`", error.what(), verb), exit_usage);
  }
  Verb* verb = chosen();
  if (verb == nullptr) return report("name a command; see `teamskill --help`", exit_usage);
  if (const Status ready = configure(*verb, verbs); !ready) {
    return report(ready.error().message, exit_usage);
  }
  const Status done = verb->command->run();
  return done ? 0 : report(done.error().message, exit_failed);
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    return report("out of memory; lower the budgets or use a larger machine", exit_failed);
  } catch (const std::exception& error) {
    return report(error.what(), exit_failed);
  }
}

}  // namespace teamskill
