#include "stream/service/live_pool.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>

#include "sharding/turns.h"
#include "stream/admin/admin.h"
#include "stream/admin/season.h"
#include "stream/service/embedded_transport.h"
#include "stream/service/housekeeper.h"
#include "stream/service/runner.h"

namespace teamskill {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto idle_wait = 250ms;
constexpr auto journal_wait = 10ms;
constexpr auto first_retry_wait = 20ms;
constexpr auto last_retry_wait = 1000ms;
constexpr auto housekeeping_retry_wait = 10s;
// How long a caller waits on a stalled commit before hearing that its outcome is open.
constexpr auto stall_patience = 5s;

TimeMs wall_clock() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
}

std::chrono::milliseconds longer(std::chrono::milliseconds wait) {
  return std::clamp<std::chrono::milliseconds>(2 * wait, first_retry_wait, last_retry_wait);
}

}  // namespace

struct LivePool::Parts {
  Parts(std::string name, PoolSettings settings, const Rules& rules, std::shared_ptr<Disk> folder,
        std::unique_ptr<Transport> given)
      : embedded(given == nullptr),
        disk(std::move(folder)),
        transport(embedded ? make_embedded_transport(inbox, std::make_unique<LocalLogs>(disk))
                           : std::move(given)),
        checkpoints(make_checkpoint_files(disk)),
        bulletin(name, settings),
        context{std::move(name), std::move(settings), rules, *transport, *checkpoints,
                bulletin,        wall_clock},
        runner(context),
        housekeeper(context, runner) {}

  void drive();
  void commit();
  void keep_house();
  void mind_inbox();

  bool embedded;
  std::shared_ptr<Disk> disk;
  Inbox inbox;
  std::unique_ptr<Transport> transport;
  std::unique_ptr<CheckpointStore> checkpoints;
  Bulletin bulletin;
  PoolContext context;
  Runner runner;
  Housekeeper housekeeper;

  std::atomic<bool> owner = false;
  std::atomic<bool> closing = false;
  std::atomic<bool> ended = false;
  Signal end_signal;
  std::once_flag drained;
  std::vector<std::thread> threads;
};

void LivePool::Parts::mind_inbox() {
  const PoolStatus status = bulletin.status();
  if (closing) return;
  status.trouble.empty() ? inbox.open() : inbox.close(status.trouble, false);
}

void LivePool::Parts::drive() {
  for (std::chrono::milliseconds retry_wait{}; !ended;) {
    const Runner::Wait wait = runner.step();
    if (embedded) mind_inbox();
    if (wait == Runner::Wait::input || wait == Runner::Wait::journal) retry_wait = {};
    switch (wait) {
      case Runner::Wait::nothing:
        break;
      case Runner::Wait::input:
        transport->wait_for_input(idle_wait);
        break;
      case Runner::Wait::signal:
        runner.driver_signal.wait(idle_wait);
        break;
      case Runner::Wait::journal:
        runner.driver_signal.wait(journal_wait);
        break;
      case Runner::Wait::retry:
        runner.driver_signal.wait(retry_wait = longer(retry_wait));
        break;
      case Runner::Wait::ended:
        ended = true;
        break;
    }
  }
  inbox.close(context.draining ? "the service is shutting down" : bulletin.status().trouble, true);
  runner.commit_signal.raise();
  end_signal.raise();
}

void LivePool::Parts::commit() {
  for (std::chrono::milliseconds retry_wait{}; !ended;) {
    auto committer = runner.committer();
    const Attempt<bool> worked = committer ? committer->step() : false;
    committer.reset();
    if (!worked) {
      std::this_thread::sleep_for(retry_wait = longer(retry_wait));
    } else if (*worked) {
      retry_wait = {};
    } else {
      runner.commit_signal.wait(idle_wait);
    }
  }
}

void LivePool::Parts::keep_house() {
  while (!ended) {
    const auto began = steady_clock::now();
    const auto worked = housekeeper.step();
    // This leaves rating most of the machine, however large the pool.
    auto rest =
        3 * std::chrono::duration_cast<std::chrono::milliseconds>(steady_clock::now() - began);
    if (!worked && !context.draining) {
      spdlog::warn("pool {}: a checkpoint or publication is put off: {}", context.name,
                   worked.error().message);
      rest = housekeeping_retry_wait;
    }
    end_signal.wait(std::max<std::chrono::milliseconds>(rest, idle_wait));
  }
  if (const auto finished = housekeeper.finish(owner); !finished) {
    spdlog::warn("pool {}: no last checkpoint: {}", context.name, finished.error().message);
  }
}

LivePool::LivePool(std::string name, PoolSettings settings, const Rules& rules,
                   std::shared_ptr<Disk> disk, std::unique_ptr<Transport> transport)
    : parts_(std::make_unique<Parts>(std::move(name), std::move(settings), rules, std::move(disk),
                                     std::move(transport))) {}

LivePool::~LivePool() { drain(); }

void LivePool::observe(PoolObserver& observer) { parts_->bulletin.observe(observer); }

void LivePool::start() {
  if (parts_->embedded) {
    // Last, so that whoever hears a fate finds it in every other observer.
    observe(parts_->inbox);
    own();
  }
  for (const auto loop : {&Parts::drive, &Parts::commit, &Parts::keep_house}) {
    parts_->threads.emplace_back([this, loop] {
      make_thread_courteous();
      (*parts_.*loop)();
    });
  }
}

void LivePool::own() {
  parts_->owner = true;
  parts_->bulletin.set_holder({});
  parts_->runner.set_role(Runner::Role::owner);
}

void LivePool::disown(std::string holder) {
  parts_->owner = false;
  parts_->bulletin.set_holder(std::move(holder));
  parts_->runner.set_role(Runner::Role::other);
}

void LivePool::drain() {
  std::call_once(parts_->drained, [this] {
    Inbox& inbox = parts_->inbox;
    parts_->closing = true;
    inbox.close("the service is shutting down", false);
    // A submission is read a batch at a time, and should not be left half done.
    while (inbox.unread() > 0 && status().state == PoolState::rating) {
      std::this_thread::sleep_for(journal_wait);
    }
    parts_->runner.begin_draining();
    for (std::thread& thread : parts_->threads) thread.join();
  });
}

const std::string& LivePool::name() const { return parts_->context.name; }
bool LivePool::embedded() const { return parts_->embedded; }
PoolStatus LivePool::status() const { return parts_->bulletin.status(); }
PoolProbe& LivePool::probe() { return parts_->bulletin.probe(); }
std::shared_ptr<const PoolSnapshot> LivePool::snapshot() const {
  return parts_->bulletin.snapshot();
}

std::vector<SeasonSummary> LivePool::seasons() const {
  std::vector<SeasonSummary> seasons;
  if (const auto state = parts_->bulletin.committed()) {
    for (const auto& table : state->ledger->seasons) seasons.push_back(summary_of(*table));
  }
  return seasons;
}

Result<SeasonPage, Refusal> LivePool::season_table(std::string_view name, std::size_t offset,
                                                   std::size_t limit) const {
  const auto state = committed_state(parts_->context);
  TEAMSKILL_TRY(state);
  return season_page(*state, name, offset, limit);
}

Result<std::vector<Fate>, Refusal> LivePool::submit(std::span<const std::string_view> events) {
  if (!embedded()) {
    return Refusal{Refusal::Kind::not_here, "this pool takes its events from Kafka, not over HTTP"};
  }
  Inbox& inbox = parts_->inbox;
  const auto submission = inbox.post(events, wall_clock());
  TEAMSKILL_TRY(submission);
  while (true) {
    if (auto outcome = inbox.await(**submission, stall_patience)) return std::move(*outcome);
    if (const PoolStatus now = status(); now.state == PoolState::stalled) {
      return Refusal{Refusal::Kind::unavailable, now.trouble + "; the events may yet be rated"};
    }
  }
}

Result<AdminAnswer, Refusal> LivePool::admin(const AdminRequest& request) {
  return run_admin({parts_->context, parts_->runner, parts_->housekeeper, *parts_->disk}, request);
}

}  // namespace teamskill
