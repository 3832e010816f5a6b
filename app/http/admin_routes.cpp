// What operators do to a pool, and the seasons that they close. The pool reads the arguments and
// writes the answers.
#include <algorithm>
#include <utility>

#include "app/http/json_writer.h"
#include "app/http/pool_view.h"
#include "app/http/routes.h"

namespace teamskill {
namespace {

JsonWriter& write_season(JsonWriter& json, const SeasonSummary& season) {
  json.field("name", season.name).time_field("closed", season.closed).field("seq", season.seq);
  return json.field("total", season.players);
}

}  // namespace

Result<Response> post_admin(Call& call) {
  if (std::ranges::find(admin_actions, call.id) == admin_actions.end()) {
    std::string message = "there is no such action; there are:";
    for (const std::string_view action : admin_actions) message.append(" ").append(action);
    return problem(404, "not_found", message);
  }
  Result<AdminAnswer, Refusal> answer = call.view->pool().admin({call.id, std::move(call.body)});
  if (!answer) return refused(answer.error(), *call.view);
  return Response{.content_type = std::string(answer->json_lines ? json_lines_type : json_type),
                  .stream = std::move(answer->stream)};
}

Result<Response> get_seasons(Call& call) {
  JsonWriter json;
  json.begin_array("seasons");
  for (const SeasonSummary& season : call.view->pool().seasons()) {
    write_season(json.begin_object(), season).end_object();
  }
  return json.end_array().finish();
}

Result<Response> get_season(Call& call) {
  const Result<std::uint64_t> offset = call.offset();
  TEAMSKILL_TRY(offset);
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  const Result<SeasonPage, Refusal> page = call.view->pool().season_table(call.id, *offset, *limit);
  if (!page) return refused(page.error(), *call.view);
  JsonWriter json;
  write_season(json, page->season).field("offset", *offset).begin_array("players");
  for (const std::string& record : page->players) json.next().append(record);
  return json.end_array().finish();
}

}  // namespace teamskill
