#include "stream/service/checkpoint.h"

#include <algorithm>

#include "stream/storage/chunk_stream.h"
#include "stream/storage/sections.h"

namespace teamskill {
namespace {

// A checkpoint is sections (the cursor, the ledger, the count of seasons and each one's table),
// and then the saved pool.
Attempt<CheckpointHead> read_head(ChunkSource& source, const CheckpointId& id) {
  Cursor cursor;
  auto ledger = std::make_shared<Ledger>();
  std::uint64_t seasons = 0;
  bool sound =
      get_section(source, cursor) && get_section(source, *ledger) && get_section(source, seasons);
  while (sound && ledger->seasons.size() < seasons) {
    auto table = std::make_shared<SeasonTable>();
    sound = get_section(source, *table);
    ledger->seasons.push_back(std::move(table));
  }
  if (!sound) return source.fault_or("its head is damaged");
  CheckpointHead head{std::move(cursor), std::move(ledger)};
  if (checkpoint_id(head.cursor) != id) {
    return lasting_fault("it is not what its name says");
  }
  return head;
}

}  // namespace

Attempt<std::vector<StoredCheckpoint>> list_checkpoints(CheckpointStore& local,
                                                        CheckpointStore* shared) {
  std::vector<StoredCheckpoint> all;
  for (CheckpointStore* store : {&local, shared}) {
    if (store == nullptr) continue;
    const auto ids = store->list();
    TEAMSKILL_TRY(ids);
    for (const CheckpointId& id : *ids) all.push_back({store, id});
  }
  std::ranges::stable_sort(all, std::greater(), &StoredCheckpoint::id);
  return all;
}

Attempt<> write_checkpoint(CheckpointStore& store, const Committed& committed) {
  const auto writer = store.create(checkpoint_id(committed.cursor));
  TEAMSKILL_TRY(writer);
  ChunkSink sink(**writer);
  put_section(sink, committed.cursor);
  put_section(sink, *committed.ledger);
  put_section(sink, committed.ledger->seasons.size());
  for (const auto& table : committed.ledger->seasons) put_section(sink, *table);
  committed.snapshot->save(sink);
  return sink.finish();
}

Attempt<> copy_checkpoint(const StoredCheckpoint& from, CheckpointStore& to) {
  const auto reader = from.store->open(from.id);
  TEAMSKILL_TRY(reader);
  const auto writer = to.create(from.id);
  TEAMSKILL_TRY(writer);
  return copy_chunks(**reader, **writer);
}

Attempt<CheckpointHead> read_checkpoint_head(const StoredCheckpoint& stored) {
  const auto reader = stored.store->open(stored.id);
  TEAMSKILL_TRY(reader);
  ChunkSource source(**reader);
  return read_head(source, stored.id);
}

Attempt<WorkingPool> load_start(const StoredCheckpoint& stored, const PoolConfig& config,
                                std::shared_ptr<Roster> roster) {
  if (stored.store == nullptr) {
    auto pool = Pool::create(config, std::move(roster));
    if (!pool) return lasting_fault(pool.error().message);
    return WorkingPool{std::move(*pool)};
  }
  const auto reader = stored.store->open(stored.id);
  TEAMSKILL_TRY(reader);
  ChunkSource source(**reader);
  auto head = read_head(source, stored.id);
  TEAMSKILL_TRY(head);
  auto pool = Pool::load(source, head->ledger->configuration.rules.in(config), std::move(roster));
  if (!pool) return source.fault_or(pool.error().message);
  return WorkingPool{std::move(*pool), std::move(head->ledger), std::move(head->cursor)};
}

}  // namespace teamskill
