#include "stream/service/transaction_builder.h"

#include <algorithm>
#include <ranges>

#include "stream/records/metrics_record.h"
#include "stream/service/batch_output.h"

namespace teamskill {

TransactionBuilder::TransactionBuilder(PoolContext& context, Committed start, NameLog& names)
    : context_(context), names_(names), state_(std::move(start)) {}

std::unique_ptr<Parcel> TransactionBuilder::open(std::int64_t offset) {
  auto parcel = std::make_unique<Parcel>();
  parcel->before = state_.cursor;
  state_.cursor.offset = offset;
  return parcel;
}

void TransactionBuilder::add_entry(Parcel& parcel, EntryKind kind, std::uint64_t effort,
                                   const Positions& positions, std::string_view body) {
  Cursor& cursor = state_.cursor;
  const Mark mark = Mark::of(*state_.snapshot, cursor.mark.effort + effort);
  append_entry(parcel.journal, cursor, kind, mark, positions, body);
}

std::unique_ptr<Parcel> TransactionBuilder::build(std::vector<std::shared_ptr<Batch>> batches,
                                                  std::int64_t offset) {
  auto parcel = open(offset);
  parcel->batches = std::move(batches);
  for (const auto& batch : parcel->batches) {
    const BatchOutput& output = output_of(*batch);
    state_.snapshot = batch->after;
    add_entry(*parcel, EntryKind::matches, output.effort, output.positions,
              output.journal_body.view());
    parcel->states.push_back(state_);
    if (context_.publishes()) add_scores(*parcel, *batch);
  }
  add_batch_records(*parcel);
  note_published_keys(parcel->transaction);
  seal(*parcel);
  return parcel;
}

// Walks backwards, so that of each player and subgroup only the latest record is sent.
void TransactionBuilder::add_batch_records(Parcel& parcel) {
  players_seen_.grow(state_.cursor.mark.roster_size);
  subgroups_seen_.clear();
  std::vector<Record>& skills = parcel.transaction[Topic::skills];
  std::size_t skill_count = 0;
  for (const auto& batch : parcel.batches) skill_count += output_of(*batch).skills.size();
  skills.reserve(skill_count);
  for (const auto& batch : parcel.batches | std::views::reverse) {
    const BatchOutput& output = output_of(*batch);
    for (std::size_t index = output.skills.size(); index-- > 0;) {
      if (players_seen_.contains(output.skill_players[index])) continue;
      players_seen_.insert(output.skill_players[index]);
      skills.push_back(output.skills[index]);
    }
    for (std::size_t index = output.records.size(); index-- > 0;) {
      const Topic topic = output.records.topic(index);
      const Record record = output.records[index];
      if (topic == Topic::subgroups && !subgroups_seen_.insert(record.key).second) continue;
      parcel.transaction[topic].push_back(record);
    }
  }
  for (const auto& batch : parcel.batches) {
    for (const PlayerNumber player : output_of(*batch).skill_players) players_seen_.erase(player);
  }
  for (auto& records : parcel.transaction.records) std::ranges::reverse(records);
}

std::unique_ptr<Parcel> TransactionBuilder::build(CommandWork work, std::int64_t offset) {
  auto parcel = open(offset);
  const CommandWork& held = parcel->command.emplace(std::move(work));
  const PoolCommand& command = held.command;
  end_windows(*parcel);

  if (held.after) state_.snapshot = held.after;
  TextBuffer body;
  encode_command(body, command);
  add_entry(*parcel, EntryKind::command, 1, held.positions.value_or(state_.cursor.positions),
            body.view());
  state_.ledger =
      state_.ledger->after(command, state_.cursor.entry, state_.cursor.mark, context_.publishes());
  if (command.revises()) state_.published = held.published;
  if (!state_.ledger->unpublished) state_.published = nullptr;
  parcel->states.push_back(state_);

  for (std::size_t index = 0; index < held.records.size(); ++index) {
    const Topic topic = held.records.topic(index);
    const Record record = held.records[index];
    if (overtaken_ && (*overtaken_)[topic].contains(std::string(record.key))) continue;
    parcel->transaction[topic].push_back(record);
  }
  if (!state_.ledger->unpublished) overtaken_.reset();
  if (const auto* erase = command.as<Erase>())
    parcel->names.push_back(names_.rewrite(erase->player));
  seal(*parcel);
  return parcel;
}

void TransactionBuilder::add_scores(Parcel& parcel, Batch& batch) {
  const BatchOutput& output = output_of(batch);
  windows_.resize(output.scores.size());
  std::vector<ScoreWindow> finished;
  for (std::size_t model = 0; model < windows_.size(); ++model) {
    finished.clear();
    windows_[model].add(batch.list.matches, output.scores[model], finished);
    for (const ScoreWindow& window : finished) add_window(parcel, model, window);
  }
  if (!finished.empty()) windows_open_since_.reset();
  if (!windows_open_since_ && !windows_.front().empty()) windows_open_since_ = context_.clock();
}

void TransactionBuilder::end_windows(Parcel& parcel) {
  for (std::size_t model = 0; model < windows_.size(); ++model) {
    if (const auto window = windows_[model].flush()) add_window(parcel, model, *window);
  }
  windows_open_since_.reset();
}

void TransactionBuilder::add_window(Parcel& parcel, std::size_t model,
                                    const ScoreWindow& window) const {
  const std::string& name = state_.snapshot->ladders[model]->model().traits().name;
  append_metrics_window(parcel.metrics.add(Topic::metrics, name), name, window);
}

void TransactionBuilder::seal(Parcel& parcel) {
  Transaction& transaction = parcel.transaction;
  for (NameBlock& block : names_.store(state_.cursor.mark.roster_size)) {
    parcel.names.push_back(std::move(block));
  }
  for (const NameBlock& block : parcel.names)
    transaction[Topic::names].push_back({block.key, block.value});
  for (const std::string& record : parcel.journal)
    transaction[Topic::journal].push_back({{}, record});
  for (std::size_t index = 0; index < parcel.metrics.size(); ++index) {
    transaction[Topic::metrics].push_back(parcel.metrics[index]);
  }
  transaction.positions = places_of(state_.cursor.positions);
}

void TransactionBuilder::begin_publication(const Parcel* unsettled) {
  overtaken_.emplace();
  if (unsettled != nullptr && !unsettled->command) note_published_keys(unsettled->transaction);
}

void TransactionBuilder::note_published_keys(const Transaction& transaction) {
  if (!overtaken_) return;
  for (const Topic topic : {Topic::skills, Topic::subgroups}) {
    auto& keys = (*overtaken_)[topic];
    for (const Record& record : transaction[topic]) keys.emplace(record.key);
  }
}

}  // namespace teamskill
