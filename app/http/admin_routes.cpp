// What operators do to a pool. The pool reads the arguments and writes the answers.
#include <algorithm>
#include <utility>

#include "app/http/pool_view.h"
#include "app/http/routes.h"

namespace teamskill {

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

}  // namespace teamskill
