#include "stream/service/ledger.h"

#include <algorithm>

namespace teamskill {
namespace {

void add_amendment(Ledger& ledger, const Amend& amend, std::uint64_t entry, const Mark& mark) {
  ledger.void_ids.insert(ledger.void_ids.end(), amend.void_ids.begin(), amend.void_ids.end());
  for (const auto& [seq, edit] : amend.edits) ledger.edits[seq] = edit;
  if (amend.recomputes()) {
    ledger.recomputed_from[mark.revision] = amend.rebuild ? 0 : amend.edits.begin()->first;
  }
  if (!amend.rebuild) return;
  ledger.configuration.rules = ledger.rebuilt_with = *amend.rebuild;
  ledger.configuration.code_revision = amend.code_revision;
  ledger.rebuilt_at = entry;
  ledger.mixed_code = ledger.mixed_rules = false;
}

}  // namespace

std::shared_ptr<const Ledger> Ledger::after(const PoolCommand& command, std::uint64_t entry,
                                            const Mark& mark, bool publishes) const {
  const auto* note = command.as<Note>();
  if (note != nullptr && !note->ends_publication) return shared_from_this();
  auto next = std::make_shared<Ledger>(*this);
  if (command.revises()) next->unpublished = publishes;
  if (note != nullptr) {
    next->unpublished = false;
  } else if (const auto* configure = command.as<Configure>()) {
    next->configuration = *configure;
    if (mark.seq > 0 && configure->rules != configuration.rules) next->mixed_rules = true;
    if (mark.seq > 0 && configure->code_revision != configuration.code_revision) {
      next->mixed_code = true;
    }
  } else if (const auto* amend = command.as<Amend>()) {
    add_amendment(*next, *amend, entry, mark);
  } else if (const auto* import = command.as<Import>()) {
    next->import_digests.push_back(import->digest);
    if (!import->saved_pool.empty()) next->imported_seq = mark.seq;
  } else if (const auto* season = command.as<CloseSeason>()) {
    next->seasons.push_back(std::make_shared<SeasonTable>(season->table));
  }
  return next;
}

bool Ledger::builds_on(const CheckpointId& checkpoint) const {
  return std::all_of(recomputed_from.upper_bound(checkpoint.revision), recomputed_from.end(),
                     [&](const auto& later) { return checkpoint.seq < later.second; });
}

std::shared_ptr<const SeasonTable> Ledger::season(std::string_view name) const {
  const auto found = std::ranges::find(seasons, name, &SeasonTable::name);
  return found == seasons.end() ? nullptr : *found;
}

}  // namespace teamskill
