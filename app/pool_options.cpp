#include "app/pool_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace teamskill {
namespace {

constexpr std::uint64_t workers_max = 1024;
// The one-off log is indexed by 32-bit offsets.
constexpr std::uint64_t subgroups_max = 250'000'000;

Status check_at_most(std::string_view option, std::uint64_t value, std::uint64_t most) {
  if (value <= most) return {};
  return Error{fmt::format("{} may be at most {}", option, most)};
}

// Gives each model what it has of `wanted`. What none has goes to the first, which then refuses it.
Status share_out(const ModelSpec& wanted, std::vector<ModelSpec>& specs) {
  ModelSpec unclaimed = wanted;
  for (ModelSpec& spec : specs) {
    if (make_model({spec.name, wanted.preset, {}})) {
      spec.preset = wanted.preset;
      unclaimed.preset.clear();
    }
    const auto model = make_model(spec);
    TEAMSKILL_TRY(model);
    for (const Parameter& parameter : (*model)->parameters()) {
      if (!wanted.settings.contains(parameter.key)) continue;
      spec.settings[parameter.key] = wanted.settings.at(parameter.key);
      unclaimed.settings.erase(parameter.key);
    }
  }
  specs.front().settings.merge(unclaimed.settings);
  if (!unclaimed.preset.empty()) specs.front().preset = unclaimed.preset;
  return {};
}

}  // namespace

void PoolOptions::declare(Options& options, Models count) {
  model_count = count;
  options.add({"-m,--model", &models,
               fmt::format("NAME[:VARIANT]{}. Names: chemistry (the default), trueskill, glicko, "
                           "glicko2, elo, weng-lin. Variants, but for chemistry: k1 to k6, allk, "
                           "allk-ev, allk-ls",
                           count == Models::several ? ", repeatable" : "")});
  options.add({"--set", &settings, "KEY=VALUE: set a parameter of the model; repeatable"});
  options.add({"--preset", &preset, "Start from the TeamSkill paper's parameters", {"paper"}});
  options.add({"--workers", &workers, "Threads; 0 is one for each core"});
  options.add({"--established-subgroups", &limits.subgroups.established,
               "How many parties and returning subgroups to hold"});
  options.add({"--one-off-subgroups", &limits.subgroups.one_off,
               "How many subgroups to hold that have played once"});
  options.add({"--duplicate-window", &limits.duplicate_window,
               "How many matches back a repeated id is caught"});
  options.tables["parameters"] = &parameters;
}

Result<std::map<std::string, std::string>> PoolOptions::given_settings() const {
  std::map<std::string, std::string> given;
  for (const auto& [key, values] : parameters) {
    if (values.size() != 1) return Error{fmt::format("[parameters] {} takes one value", key)};
    given[key] = values.front();
  }
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      return Error{fmt::format("--set takes KEY=VALUE, not `{}`", setting)};
    }
    given[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return given;
}

Result<PoolConfig> PoolOptions::config(const std::vector<std::string>& scored) const {
  TEAMSKILL_TRY(check_at_most("--workers", workers, workers_max));
  TEAMSKILL_TRY(
      check_at_most("--established-subgroups", limits.subgroups.established, subgroups_max));
  TEAMSKILL_TRY(check_at_most("--one-off-subgroups", limits.subgroups.one_off, subgroups_max));
  TEAMSKILL_TRY(check_at_most("--duplicate-window", limits.duplicate_window, duplicate_window_max));
  if (model_count == Models::one && models.size() > 1) {
    return Error{"this command takes one --model; `backtest` compares several"};
  }
  auto wanted = given_settings();
  TEAMSKILL_TRY(wanted);

  PoolConfig config = limits;
  if (!models.empty()) config.models.clear();
  for (const std::string& name : models) config.models.push_back({name, {}, {}});
  TEAMSKILL_TRY(share_out({{}, preset, std::move(*wanted)}, config.models));
  for (const std::string& name : scored) config.models.push_back({name, {}, {}});

  std::set<std::string> names;
  for (const ModelSpec& spec : config.models) {
    const auto model = make_model(spec);
    TEAMSKILL_TRY(model);
    // A scored model's metrics go by its name.
    if (!names.insert((*model)->traits().name).second && !scored.empty()) {
      return Error{fmt::format("the model {} is named twice", (*model)->traits().name)};
    }
  }
  return config;
}

}  // namespace teamskill
