// What every action that changes a pool has in common.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "stream/admin/admin.h"
#include "stream/admin/arguments.h"
#include "stream/service/runner.h"

namespace teamskill {

template <typename T = std::monostate>
using Granted = Result<T, Refusal>;

[[nodiscard]] Refusal refusal_of(const Fault& fault);

// An operator's turn at a pool that this process owns. Rating goes on, except within `change`.
class Operation {
 public:
  // Reads `reason` and `dry_run` and checks the arguments, so call it after reading the others.
  // Waits for earlier operations, and finishes publishing any that a restart cut short.
  static Granted<Operation> begin(const AdminAccess& access, Arguments& arguments);

  PoolContext& context() const { return access_.context; }
  // As of `begin`, or of the end of the last `change`.
  const Committed& state() const { return state_; }
  bool dry_run() const { return dry_run_; }
  const std::string& reason() const { return reason_; }

  // Holds rating off while `prepare` fills in a command and its records, then applies it to the
  // pool, journals it and publishes what it revised. `prepare` may put a recomputed pool in place
  // of the one that it is given; if it refuses, it must have changed nothing.
  using Prepare = std::function<Granted<>(Pool& pool, const Committed& now, CommandWork& work)>;
  Granted<> change(const Prepare& prepare);

  // Commits and publishes all there is so far, and renews `state`.
  Granted<> settle();
  // Before long work: while a snapshot lives, the pool keeps a copy of all that changes.
  void let_go_of_snapshot() { state_.snapshot.reset(); }

  // The fields that every answer starts with.
  Json summary(bool changes) const;

 private:
  Operation(const AdminAccess& access, std::unique_lock<std::mutex> turn)
      : access_(access), turn_(std::move(turn)) {}

  AdminAccess access_;
  std::unique_lock<std::mutex> turn_;
  std::shared_ptr<Committer> committer_;
  Committed state_;
  bool dry_run_ = false;
  std::string reason_;
};

}  // namespace teamskill
