// The one path that every match takes:
//
//     read -> decode -> order -> rate -> encode -> commit
//     serial  parallel  serial   waves   parallel  serial
#pragma once

#include <functional>
#include <memory>

#include "ratings/rated.h"
#include "sharding/workers.h"
#include "stream/batch.h"
#include "stream/pool.h"

namespace teamskill {

// What differs between `rate`, `backtest`, `serve` and recovery. Serial steps see batches in order,
// one at a time, though not always on one thread. Only `read` is required.
struct PipelineEnds {
  // Fills a cleared batch with what has arrived. False, for nothing now, ends the run: the step
  // runs on a shared worker, so wait for input between runs, not here.
  std::function<bool(Batch&)> read;
  std::function<void(Batch&)> decode;  // Parallel.
  // Serial, before the pool sees the batch. False ends the run and drops this batch and later ones.
  std::function<bool(Batch&)> admit;
  std::function<void(Batch&)> encode;  // Parallel.
  // Serial. It may keep the batch, for instance until a transaction ends. False ends the run and
  // drops the later batches, which the pool may already have rated.
  std::function<bool(const std::shared_ptr<Batch>&)> commit;

  Detail detail = Detail::none;
  bool take_snapshots = false;  // Sets Batch::after.
  TimeMs now = no_time;         // See Pool::order.
};

// Runs a pool's batches, overlapping their stages. One thread at a time may use it.
class Pipeline {
 public:
  explicit Pipeline(Workers& workers);
  ~Pipeline();

  // Returns, with the pipeline at rest, once every batch read is committed or dropped. It is cheap
  // to call again. False if `admit` or `commit` ended the run.
  bool run(Pool& pool, const PipelineEnds& ends);

 private:
  class SpareBatches;
  Workers& workers_;
  std::unique_ptr<Workers> alone_;
  std::shared_ptr<SpareBatches> spares_;
};

}  // namespace teamskill
