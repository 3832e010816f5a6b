#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "stream/service/bulletin.h"
#include "stream/service/pool_settings.h"
#include "stream/storage/checkpoint_store.h"
#include "stream/storage/transport.h"

namespace teamskill {

// What all the parts of one live pool share. It outlives them.
struct PoolContext {
  std::string name;
  PoolSettings settings;
  Rules rules;  // Those of `settings`.
  Transport& transport;
  CheckpointStore& local_checkpoints;
  Bulletin& bulletin;
  std::function<TimeMs()> clock;
  // Set once, when the pool begins to drain. Long work checks it and gives up.
  std::atomic<bool> draining = false;

  // Whether anybody reads the output topics.
  bool publishes() const { return transport.record_bytes_max() > 0; }
};

}  // namespace teamskill
