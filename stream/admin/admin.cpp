#include "stream/admin/admin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "stream/admin/actions.h"

namespace teamskill {

Refusal not_held_here(const PoolContext& context) {
  const std::string holder = context.bulletin.status().holder;
  return {Refusal::Kind::not_here, fmt::format("the pool {} is owned by {}", context.name,
                                               holder.empty() ? "another process" : holder)};
}

Granted<Committed> committed_state(const PoolContext& context) {
  if (auto state = context.bulletin.committed()) return std::move(*state);
  const PoolStatus status = context.bulletin.status();
  if (status.state == PoolState::unassigned) return not_held_here(context);
  return Refusal{Refusal::Kind::unavailable,
                 status.trouble.empty() ? "the pool is loading" : status.trouble};
}

AdminAnswer whole_answer(std::string text, bool json_lines) {
  return {json_lines,
          [text = std::move(text)](const auto& write) { return text.empty() || write(text); }};
}

Granted<AdminAnswer> run_admin(const AdminAccess& access, const AdminRequest& request) {
  using Change = Granted<Json> (*)(const AdminAccess&, Arguments&);
  static const std::map<std::string_view, Change> changes{
      {"void", void_matches},     {"correct", correct_matches}, {"rebuild", rebuild_pool},
      {"import", import_ratings}, {"season", close_season},     {"erase", erase_player}};

  const std::string& action = request.action;
  auto arguments = Arguments::parse(request.body, action == "correct" || action == "import");
  TEAMSKILL_TRY(arguments);
  if (action == "export") return export_ratings(access, *arguments);
  if (action == "explain") return explain_player(access, *arguments);
  const auto change = changes.find(action);
  if (change == changes.end()) {
    return Refusal{Refusal::Kind::not_found,
                   fmt::format("the actions are {}", fmt::join(admin_actions, ", "))};
  }

  const auto answer = change->second(access, *arguments);
  TEAMSKILL_TRY(answer);
  if (answer->at("changed") == true) {
    spdlog::info("pool {}: admin {} took effect; the revision is {}", access.context.name, action,
                 answer->at("revision").dump());
  }
  return whole_answer(json_text(*answer) + '\n', false);
}

}  // namespace teamskill
