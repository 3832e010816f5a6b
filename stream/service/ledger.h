#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sharding/bytes.h"
#include "stream/service/commands.h"
#include "stream/storage/checkpoint_store.h"
#include "stream/storage/journal.h"

namespace teamskill {

// What a pool's commands have left standing. Once shared, a ledger is never changed.
struct Ledger : std::enable_shared_from_this<Ledger> {
  Configure configuration;  // The latest; its `rules` are those in force, a rebuild's included.
  // Some matches were rated by other mathematics, so a replay cannot check itself against them.
  bool mixed_code = false;
  // Some matches were rated under other rules than those in force.
  bool mixed_rules = false;
  // The latest revision's changes are not all in the output topics yet.
  bool unpublished = false;

  MatchEdits edits;
  std::vector<MatchKey> void_ids;
  std::uint64_t rebuilt_at = 0;  // The entry of the latest rebuild, if there has been one.
  Rules rebuilt_with;
  // By each revision that recomputed the pool: the first match that it could affect.
  std::map<std::uint64_t, Seq> recomputed_from;
  Seq imported_seq = 0;  // Matches up to here came in a full export, and are not in the journal.

  std::vector<std::uint64_t> import_digests;
  std::vector<std::shared_ptr<const SeasonTable>> seasons;

  // The ledger after the command, which is this entry. `publishes` says whether output is kept.
  std::shared_ptr<const Ledger> after(const PoolCommand& command, std::uint64_t entry,
                                      const Mark& mark, bool publishes) const;
  // Whether recomputing may start from this checkpoint: no later amendment reaches behind it.
  bool builds_on(const CheckpointId& checkpoint) const;
  std::shared_ptr<const SeasonTable> season(std::string_view name) const;

  static auto fields(auto& self) {
    return std::tie(self.configuration, self.mixed_code, self.mixed_rules, self.unpublished,
                    self.edits, self.void_ids, self.rebuilt_at, self.rebuilt_with,
                    self.recomputed_from, self.imported_seq, self.import_digests);
  }
};

}  // namespace teamskill
