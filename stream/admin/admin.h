#pragma once

#include "stream/admin/request.h"
#include "stream/service/checkpoint.h"

namespace teamskill {

class Disk;
class Housekeeper;
class Runner;
struct PoolContext;

struct AdminAccess {
  PoolContext& context;
  Runner& runner;
  Housekeeper& housekeeper;
  Disk& disk;
};

// Does the work on the calling thread, while the pool goes on rating. Actions that change the pool
// take turns.
[[nodiscard]] Result<AdminAnswer, Refusal> run_admin(const AdminAccess& access,
                                                     const AdminRequest& request);

[[nodiscard]] Refusal not_held_here(const PoolContext& context);
// The pool as readers see it, or why they cannot.
[[nodiscard]] Result<Committed, Refusal> committed_state(const PoolContext& context);

}  // namespace teamskill
