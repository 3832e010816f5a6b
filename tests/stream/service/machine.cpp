#include "tests/stream/service/machine.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstdlib>

#include "stream/admin/admin.h"
#include "stream/formats/event_decoder.h"
#include "stream/records/player_record.h"
#include "stream/service/batch_output.h"
#include "stream/service/embedded_transport.h"
#include "stream/service/housekeeper.h"

namespace teamskill {
namespace {

std::string without_versions(std::string record) {
  for (const std::string field : {",\"seq\":", ",\"revision\":"}) {
    const std::size_t at = record.rfind(field);
    record.erase(at, record.find_first_of(",}", at + field.size()) - at);
  }
  return record;
}

std::string team_text(std::string players) {
  for (std::size_t at = 0; (at = players.find(',', at)) != std::string::npos; at += 3) {
    players.replace(at, 1, "\",\"");
  }
  return players;
}

}  // namespace

Tables Tables::of(const PoolSnapshot& pool) {
  Tables tables;
  PlayerWriter writer(pool.ladder().model(), *pool.ladder().vocabulary(), 0);
  TextBuffer text;
  pool.ladder().for_each_player([&](PlayerNumber player, const PlayerState& row) {
    const std::string name = pool.roster->name(player);
    if (name.empty()) return;
    text.clear();
    writer.append_json(text, name, row);
    tables.players[name] = without_versions(std::string(text.view()));
  });
  MemberNames names;
  pool.ladder().for_each_established_subgroup(
      [&](auto members, const SubgroupState& state, Seq seq) {
        if (!names.find(*pool.roster, members)) return;
        text.clear();
        append_subgroup(text, names.sorted(), state, seq, 0);
        tables.subgroups[std::string(names.key())] = without_versions(std::string(text.view()));
      });
  return tables;
}

Tables Tables::of(const FakeBroker& broker) {
  Tables tables{broker.latest(Topic::skills), broker.latest(Topic::subgroups)};
  for (auto* table : {&tables.players, &tables.subgroups}) {
    for (auto& [key, record] : *table) record = without_versions(record);
  }
  return tables;
}

Tables rate_plainly(const PoolConfig& config, const std::vector<std::string>& events) {
  auto pool = Pool::create(config);
  Batch batch;
  for (const std::string& event : events) batch.events.push_back({event, {}, no_time});
  EventDecoder().decode(batch);
  pool->look_up(batch);
  pool->order(batch, no_time, false);
  pool->rate(batch, Detail::none, *make_workers(1));
  return Tables::of(*pool->snapshot());
}

PoolSettings test_settings(const std::string& model) {
  PoolSettings settings;
  settings.pool.models = {{model, {}, {}}};
  settings.decode = [decoder = EventDecoder()](Batch& batch) { decoder.decode(batch); };
  settings.workers = 1;
  return settings;
}

std::string match_event(const std::string& id, const std::string& winners,
                        const std::string& losers, int minute) {
  return fmt::format(
      R"({{"id":"{}","time":{},"teams":[{{"players":["{}"],"rank":1}},{{"players":["{}"],"rank":2}}]}})",
      id, 1'700'000'000 + 60 * minute, team_text(winners), team_text(losers));
}

struct Machine::Process {
  explicit Process(Machine& machine)
      : transport(machine.broker_ != nullptr
                      ? machine.broker_->connect(machine.mischief, machine.group)
                      : make_embedded_transport(inbox, std::make_unique<LocalLogs>(
                                                           machine.disk, machine.segment_bytes))),
        checkpoints(make_checkpoint_files(machine.disk)),
        bulletin("matches", machine.settings),
        context{"matches",    machine.settings, *Rules::of(machine.settings.pool), *transport,
                *checkpoints, bulletin,         [&machine] { return machine.now; }},
        runner(context),
        housekeeper(context, runner) {
    if (machine.observer != nullptr) bulletin.observe(*machine.observer);
    if (machine.broker_ == nullptr) bulletin.observe(inbox);
  }

  Inbox inbox;
  std::unique_ptr<Transport> transport;
  std::unique_ptr<CheckpointStore> checkpoints;
  Bulletin bulletin;
  PoolContext context;
  Runner runner;
  Housekeeper housekeeper;
  bool owner = false;
};

Machine::Machine(FakeBroker* broker, PoolSettings given)
    : settings(std::move(given)), broker_(broker) {
  // Clearing huge pages for thousands of tiny pools would take most of a simulation's time.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  spdlog::set_level(std::getenv("SIMULATION_LOG") != nullptr ? spdlog::level::info
                                                             : spdlog::level::off);
}

Machine::~Machine() = default;

void Machine::start(bool owner) {
  kill();
  mischief.dead = false;
  mischief.calls_to_live = -1;
  process_ = std::make_unique<Process>(*this);
  set_owner(owner);
}

void Machine::kill() {
  mischief.dead = true;
  process_.reset();
}

void Machine::drain() {
  process_->runner.begin_draining();
  while (process_->runner.step() != Runner::Wait::ended) {
  }
  std::ignore = process_->housekeeper.finish(process_->owner);
  kill();
}

void Machine::set_owner(bool owner) {
  process_->owner = owner;
  process_->runner.set_role(owner ? Runner::Role::owner : Runner::Role::other);
}

bool Machine::drive() { return process_->runner.step() == Runner::Wait::nothing; }

bool Machine::commit() {
  const auto committer = process_->runner.committer();
  const Attempt<bool> worked = committer ? committer->step() : false;
  return worked && *worked;
}

bool Machine::keep_house() {
  const auto worked = process_->housekeeper.step();
  return worked && *worked;
}

void Machine::settle() {
  // A step that meets a fault does nothing that shows, and the next one acts on it.
  for (int quiet = 0; quiet < 3;) {
    const std::array worked{drive(), commit(), keep_house()};
    quiet = std::ranges::count(worked, true) > 0 ? 0 : quiet + 1;
  }
}

std::vector<Fate> Machine::submit(const std::vector<std::string>& events) {
  const std::vector<std::string_view> views(events.begin(), events.end());
  const auto submission = inbox().post(views, now);
  settle();
  return *inbox().await(**submission, {}).value();
}

Inbox& Machine::inbox() { return process_->inbox; }

Result<AdminAnswer, Refusal> Machine::begin_admin(const std::string& action,
                                                  const std::string& body) {
  return run_admin({process_->context, process_->runner, process_->housekeeper, *disk},
                   {action, body});
}

Result<std::string, Refusal> Machine::admin(const std::string& action, const std::string& body) {
  const auto answer = begin_admin(action, body);
  TEAMSKILL_TRY(answer);
  std::string text;
  answer->stream([&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text;
}

PoolStatus Machine::status() const { return process_->bulletin.status(); }
PoolFigures Machine::figures() const { return process_->bulletin.probe().figures(); }
std::shared_ptr<const PoolSnapshot> Machine::snapshot() const {
  return process_->bulletin.snapshot();
}

}  // namespace teamskill
