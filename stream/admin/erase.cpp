#include <algorithm>

#include "stream/admin/actions.h"
#include "stream/service/batch_output.h"

namespace teamskill {
namespace {

void add_tombstones(RecordBuffer& records, const PoolSnapshot& pool, PlayerNumber player) {
  records.add(Topic::skills, pool.roster->name(player));
  MemberNames names;
  pool.ladder().for_each_established_subgroup([&](auto members, const SubgroupState&, Seq) {
    if (std::ranges::count(members, player) > 0 && names.find(*pool.roster, members)) {
      records.add(Topic::subgroups, names.key());
    }
  });
}

}  // namespace

// The nameless rating stays, because the ratings of all who met the player were made from it.
Granted<Json> erase_player(const AdminAccess& access, Arguments& arguments) {
  const std::string name = arguments.required_text("player");
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);
  if (operation->reason().contains(name) && name.size() > 2) {
    return invalid_request("the reason is kept for good, so it must not hold the player's id");
  }

  const PlayerNumber player = operation->state().roster->find(name);
  const bool found = player != unnumbered_player;
  const auto erase = [&](Pool& pool, const Committed& now, CommandWork& work) -> Granted<> {
    if (access.context.publishes()) add_tombstones(work.records, *now.snapshot, player);
    pool.roster()->erase(player);
    work.command.action = Erase{player};
    return done;
  };
  if (found && !operation->dry_run()) TEAMSKILL_TRY(operation->change(erase));

  Json answer = operation->summary(found);
  answer["found"] = found;
  return answer;
}

}  // namespace teamskill
