#include "ratings/variants/workspace.h"

namespace teamskill {

Workspace& Workspace::cleared() {
  thread_local Workspace workspace;
  workspace.team_count_ = 0;
  workspace.contest_count_ = 0;
  return workspace;
}

void Workspace::grow() {
  capacity_ = 2 * team_count_;
  teams_.resize(capacity_);
  corrections_.resize(capacity_);
  wins_.resize(capacity_);
  sizes_.resize(capacity_ / 2);  // A contest has at least two teams.
  odds_.resize(capacity_ / 2);
}

}  // namespace teamskill
