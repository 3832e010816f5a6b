// Commits an owner's work in order, exactly once, while rating runs ahead. It lives for one spell
// of ownership. Any thread may call any method; they take turns to do the committing.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <variant>

#include "stream/service/transaction_builder.h"

namespace teamskill {

class Committer {
 public:
  using Ticket = std::uint64_t;

  // The transport has just been fenced, and its journal ends at `journal_offset`. `on_change` is
  // called after each commit or fault.
  Committer(PoolContext& context, Committed start, NameLog& names, std::int64_t journal_offset,
            std::function<void(bool failed)> on_change);

  // Whether rating may run further ahead, which bounds memory when commits are slow or failing.
  bool has_room() const;
  bool is_idle() const;
  void push(std::shared_ptr<Batch> batch);
  Ticket push(CommandWork work);

  // Commits one transaction, if there is work and nobody else is at it. False if it did nothing.
  Attempt<bool> step();
  // Returns once all up to the ticket, or all that is queued, is committed. After a passing fault
  // the work stays queued.
  Attempt<> commit_through(Ticket ticket);
  Attempt<> flush();
  // Flushes, with the metrics of the last matches.
  Attempt<> finish();

  // See TransactionBuilder::begin_publication. Returns the state to publish, if any.
  Attempt<std::optional<Committed>> begin_publication();

  // The last attempt's, until one succeeds. Only a passing one can go away.
  std::optional<Fault> fault() const;
  // Waits for a commit in progress. Nothing is sent, posted or touched after it.
  void abandon();

 private:
  using Work = std::variant<std::shared_ptr<Batch>, CommandWork>;

  struct Load {
    std::size_t batches = 0;
    std::size_t seats = 0;
    std::size_t bytes = 0;

    void add(Batch& batch);
  };

  bool is_over() const { return fault_ && fault_->kind != Fault::Kind::passing; }
  void await_quiet(std::unique_lock<std::mutex>& lock);
  Attempt<> take_turn(std::unique_lock<std::mutex>& lock);
  void build_parcel(std::unique_lock<std::mutex>& lock);
  Attempt<> send();
  Attempt<bool> has_landed();
  void post();

  PoolContext& context_;
  std::function<void(bool failed)> on_change_;

  mutable std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::deque<Work> queue_;
  Load load_;  // Of the queue and the parcel.
  Ticket pushed_ = 0;
  Ticket committed_ = 0;
  bool busy_ = false;
  int waiting_ = 0;  // For the turn to end. `step` gives way to them.
  std::optional<Fault> fault_;

  // These belong to whoever has the turn.
  TransactionBuilder builder_;
  std::unique_ptr<Parcel> parcel_;
  bool in_doubt_ = false;
  std::int64_t journal_offset_;
  std::vector<double> latencies_;
};

}  // namespace teamskill
