// The operator's actions. docs/admin.md lists their arguments and answers.
#pragma once

#include "stream/admin/operation.h"

namespace teamskill {

Granted<Json> void_matches(const AdminAccess& access, Arguments& arguments);
Granted<Json> correct_matches(const AdminAccess& access, Arguments& arguments);
Granted<Json> rebuild_pool(const AdminAccess& access, Arguments& arguments);
Granted<Json> import_ratings(const AdminAccess& access, Arguments& arguments);
Granted<Json> close_season(const AdminAccess& access, Arguments& arguments);
Granted<Json> erase_player(const AdminAccess& access, Arguments& arguments);

Granted<AdminAnswer> export_ratings(const AdminAccess& access, Arguments& arguments);
Granted<AdminAnswer> explain_player(const AdminAccess& access, Arguments& arguments);

[[nodiscard]] AdminAnswer whole_answer(std::string text, bool json_lines);

}  // namespace teamskill
