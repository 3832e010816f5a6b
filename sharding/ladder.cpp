#include "sharding/ladder.h"

#include <algorithm>

#include "sharding/ladder_engine.h"

namespace teamskill {

// Epochs start short, so that a small history still learns, and lengthen so that waves can be wide.
std::uint64_t Ladder::Engine::epoch_end() const {
  const std::uint64_t before = epoch - 1;
  return before + std::clamp<std::uint64_t>(before / 32, 8, Waves::matches_max);
}

bool Ladder::Engine::release_unread() {
  std::shared_ptr<const LadderMoment> oldest;
  for (auto moment = moments.begin(); moment != moments.end() && !oldest; ++moment) {
    oldest = moment->lock();
  }
  SubgroupTable& subgroups = tables->subgroups;
  const SubgroupHorizon seen = oldest ? oldest->subgroups : subgroups.horizon();
  tables->players.release_before(oldest ? oldest->players
                                        : PlayerHorizon{totals.seq, tables->players.edits()});
  subgroups.one_offs.release_before(seen.one_off_tail);
  subgroups.established.release_before(
      seen.established_floor,
      oldest ? oldest->established_undo : subgroups.established.next_undo());
  return oldest != nullptr;
}

PlayerRows* Ladder::Engine::begin_before_images(const MatchList& list) {
  auto lock = tables->gate.write();
  if (!release_unread() || list.matches.empty()) return nullptr;
  lock.open_during([&] { tables->players.prepare_batch(list); });
  return &tables->players.begin_batch();
}

void Ladder::Engine::end_epoch(Detail detail, Rated& rated) {
  model->end_epoch();
  EstablishedTable& established = tables->subgroups.established;
  const auto eviction = established.choose_eviction(budget.established, epoch);
  if (detail == Detail::full && !eviction.rows.empty()) {
    for (const auto row : eviction.rows) {
      rated.evicted.emplace_back(established.members(row).begin(), established.members(row).end());
    }
    std::erase_if(rated.subgroups, [&](const SubgroupChange& change) {
      return match_epochs[change.match] < eviction.floor;
    });
  }
  const auto lock = tables->gate.write();
  established.evict(eviction);
  tables->subgroups.one_offs.evict(budget.one_off, eviction.floor);
  epoch = totals.matches + 1;
}

Ladder::Ladder(std::unique_ptr<Model> model, const SubgroupBudget& budget)
    : engine_(std::make_unique<Engine>(std::move(model), budget)) {}
Ladder::Ladder(Ladder&&) noexcept = default;
Ladder& Ladder::operator=(Ladder&&) noexcept = default;
Ladder::~Ladder() = default;

void Ladder::rate(const MatchList& list, Detail detail, Rated& rated, Workers& workers) {
  Engine& engine = *engine_;
  rated.evicted.clear();
  rated.subgroups.clear();
  engine.match_epochs.clear();
  engine.vocabulary = Vocabulary::number(engine.vocabulary, list, engine.labels);
  TEAMSKILL_CHECK(list.matches.empty() || list.matches.front().seq > engine.totals.seq);
  engine.rater.begin({engine.model.get(), &list, engine.labels.data(), detail, &rated,
                      engine.begin_before_images(list)},
                     workers);
  for (std::size_t begin = 0, end = 0; begin < list.matches.size(); begin = end) {
    end = std::min(list.matches.size(), begin + (engine.epoch_end() - engine.totals.matches));
    engine.waves.schedule(list, begin, end);
    engine.rater.rate(engine.waves, engine.epoch, workers, engine.totals);
    engine.model->learn(engine.rater.lessons(begin, end));
    engine.totals.matches += end - begin;
    engine.totals.seq = list.matches[end - 1].seq;
    engine.match_epochs.resize(end, engine.epoch);
    if (engine.totals.matches == engine.epoch_end()) {
      engine.end_epoch(detail, rated);
    }
  }
  std::ranges::stable_sort(rated.subgroups, {}, &SubgroupChange::match);
}

void Ladder::edit_players(std::span<const PlayerNumber> players, const PlayerEdit& edit) {
  if (players.empty()) return;
  PlayerTable& table = engine_->tables->players;
  const PlayerNumber highest = std::ranges::max(players);
  TEAMSKILL_CHECK(highest < anonymous_player);
  const auto lock = engine_->tables->gate.write();
  table.rows.grow_to(highest + 1);
  table.begin_edit(players, engine_->release_unread());
  for (std::size_t position = 0; position < players.size(); ++position) {
    PlayerState& row = table.rows[players[position]];
    if (!has_rating(row)) {
      start_player(model(), row);
      ++engine_->totals.players;
    }
    const Seq seq = row.seq;
    edit(position, row);
    row.seq = seq;
    if (!has_rating(row)) row.last_played = no_time;
  }
}

Status Ladder::reconfigure(std::unique_ptr<Model> model, const SubgroupBudget& budget) {
  const ModelTraits& held = engine_->model->traits();
  TEAMSKILL_TRY(check_same_model(held.name, model->traits().name));
  TEAMSKILL_CHECK(model->traits().player_extra_bytes == held.player_extra_bytes);
  TEAMSKILL_TRY(model->restore(engine_->model->learned()));
  engine_->model = std::move(model);
  engine_->budget = budget;
  return {};
}

std::shared_ptr<const LadderSnapshot> Ladder::snapshot() {
  Engine& engine = *engine_;
  const LadderTables& tables = *engine.tables;
  auto moment = std::make_shared<LadderMoment>(LadderMoment{
      engine.model->clone(), engine.vocabulary, totals(), engine.epoch,
      PlayerHorizon{engine.totals.seq, tables.players.edits()}, tables.subgroups.horizon(),
      tables.players.rows.size(), tables.subgroups.established.row_count(),
      tables.subgroups.established.next_undo()});
  moment->subgroups.seq = engine.totals.seq;
  std::erase_if(engine.moments, [](const auto& earlier) { return earlier.expired(); });
  engine.moments.push_back(moment);
  return std::make_shared<LadderSnapshot>(engine.tables, std::move(moment));
}

const Model& Ladder::model() const { return *engine_->model; }
const std::shared_ptr<const Vocabulary>& Ladder::vocabulary() const { return engine_->vocabulary; }

LadderTotals Ladder::totals() const {
  LadderTotals totals = engine_->totals;
  const SubgroupTable& subgroups = engine_->tables->subgroups;
  totals.subgroups = {subgroups.established.totals(totals.matches),
                      subgroups.one_offs.totals(totals.matches)};
  return totals;
}

Status check_same_model(std::string_view held, std::string_view wanted) {
  if (held == wanted) return {};
  return Error{"the state holds ratings of the model " + std::string(held) + ", not " +
               std::string(wanted) + ": start with `--model " + std::string(held) +
               "`, then change it with `admin rebuild`"};
}

}  // namespace teamskill
