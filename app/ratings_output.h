// A pool's ratings, written out for a person or a program. The order never depends on numbering.
#pragma once

#include <cstddef>

#include "app/files.h"
#include "sharding/workers.h"
#include "stream/pool.h"

namespace teamskill {

// Players come best first, and equal ones by id.
void write_player_table(const PoolSnapshot& pool, std::size_t top, OutputFile& out);
enum class RecordFormat : std::uint8_t { csv, jsonl };
void write_players(const PoolSnapshot& pool, RecordFormat format, Workers& workers,
                   OutputFile& out);

// The established subgroups as JSON Lines, by their members' ids.
void write_subgroups(const PoolSnapshot& pool, OutputFile& out);

}  // namespace teamskill
