// A history kept in memory, for work that rates it more than once.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ratings/match.h"
#include "ratings/result.h"
#include "stream/files/history.h"
#include "stream/pool.h"

namespace teamskill {

struct TagColumn {
  std::vector<std::string> values;      // Each once. An absent tag is the empty value.
  std::vector<std::uint32_t> by_match;  // Indexes into `values`.
};

struct HeldHistory {
  MatchList list;  // As a pool accepted it: no duplicates, players numbered, times effective.
  std::map<std::string, TagColumn> tags;
};

// `tags` are those that the history decodes. Only the duplicate window of `config` matters.
Result<HeldHistory> hold_history(History& history, const PoolConfig& config,
                                 const std::vector<std::string>& tags);

// Appends a match to another list. `labels` gives each label's index there, unless it is the same.
void copy_match(const MatchList& from, const Match& match, MatchList& to,
                std::span<const LabelIndex> labels = {});

// Puts an empty pool in `pool`, as History::rate wants at each start.
Result<Pool*> restart_pool(std::optional<Pool>& pool, const PoolConfig& config);

}  // namespace teamskill
