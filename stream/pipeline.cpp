#include "stream/pipeline.h"

#include <oneapi/tbb/parallel_pipeline.h>

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "sharding/turns.h"

namespace teamskill {
namespace {

using Token = std::shared_ptr<Batch>;  // Null once a batch has been dropped.

constexpr std::size_t trickle_bytes_max = std::size_t{128} << 10;

// A source that splits its events only when it decodes them is never taken for one.
bool is_trickle(const Batch& batch) {
  std::size_t bytes = 0;
  for (const RawEvent& event : batch.events) bytes += event.bytes.size();
  return !batch.events.empty() && batch.events.size() < batch_events_max &&
         bytes <= trickle_bytes_max;
}

// What is done to each batch of one run.
class Stages {
 public:
  using Step = bool (Stages::*)(Batch&);

  Stages(Pool& pool, const PipelineEnds& ends, Workers& workers)
      : pool_(pool), ends_(ends), workers_(&workers) {}

  void use(Workers& workers) { workers_ = &workers; }
  bool went_well() const { return !refused_ && !failed_; }
  bool read(Batch& batch) { return went_well() && ends_.read(batch); }

  bool decode(Batch& batch) {
    batch.roster_to_search = pool_.roster().get();
    if (ends_.decode) ends_.decode(batch);
    give_way();
    if (std::exchange(batch.roster_to_search, nullptr) != nullptr) pool_.look_up(batch);
    return true;
  }
  bool order(Batch& batch) {
    if (refused_ || (ends_.admit && !ends_.admit(batch))) {
      refused_ = true;
      return false;
    }
    pool_.make_room(batch, *workers_);
    pool_.order(batch, ends_.now, ends_.take_snapshots);
    return true;
  }
  bool rate(Batch& batch) {
    pool_.rate(batch, ends_.detail, *workers_);
    return true;
  }
  bool encode(Batch& batch) {
    if (ends_.encode) ends_.encode(batch);
    return true;
  }
  void commit(const Token& batch) {
    if (batch && !failed_ && ends_.commit && !ends_.commit(batch)) failed_ = true;
  }

  Token run(Step step, Token batch) {
    return batch && !failed_ && (this->*step)(*batch) ? std::move(batch) : nullptr;
  }
  void run_all(Token batch) {
    for (const Step step : {&Stages::decode, &Stages::order, &Stages::rate, &Stages::encode}) {
      batch = run(step, std::move(batch));
      give_way();
    }
    commit(batch);
  }

 private:
  Pool& pool_;
  const PipelineEnds& ends_;
  Workers* workers_;
  std::atomic<bool> refused_ = false;  // By `admit`: the batches before it still finish.
  std::atomic<bool> failed_ = false;   // By `commit`.
};

}  // namespace

// Batches come back here when their last holder lets go, so that their memory is used again.
class Pipeline::SpareBatches : public std::enable_shared_from_this<SpareBatches> {
 public:
  std::shared_ptr<Batch> take() {
    std::unique_ptr<Batch> batch;
    if (const std::scoped_lock lock(mutex_); !spares_.empty()) {
      batch = std::move(spares_.back());
      spares_.pop_back();
    }
    if (!batch) batch = std::make_unique<Batch>();
    return {batch.release(), [home = shared_from_this()](Batch* used) {
              home->give_back(std::unique_ptr<Batch>(used));
            }};
  }

 private:
  static constexpr std::size_t spares_max = 64;

  void give_back(std::unique_ptr<Batch> batch) {
    batch->clear();
    const std::scoped_lock lock(mutex_);
    if (spares_.size() < spares_max) spares_.push_back(std::move(batch));
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Batch>> spares_;
};

Pipeline::Pipeline(Workers& workers)
    : workers_(workers), alone_(make_workers(1)), spares_(std::make_shared<SpareBatches>()) {}
Pipeline::~Pipeline() = default;

bool Pipeline::run(Pool& pool, const PipelineEnds& ends) {
  Stages stages(pool, ends, *alone_);
  Token next;
  const auto read = [&] {
    next = spares_->take();
    if (!stages.read(*next)) next.reset();
    return next != nullptr;
  };
  // A worker that is called in spins for a while afterwards. At a live pool's usual trickle that
  // would cost more than the rating.
  while (read() && is_trickle(*next)) stages.run_all(std::exchange(next, nullptr));
  if (!next) return stages.went_well();
  stages.use(workers_);

  const auto take = [&](tbb::flow_control& flow) {
    if (!next && !read()) flow.stop();
    return std::exchange(next, nullptr);
  };
  const auto stage = [&](tbb::filter_mode mode, Stages::Step step) {
    return tbb::make_filter<Token, Token>(
        mode, [&stages, step](Token batch) { return stages.run(step, std::move(batch)); });
  };
  constexpr auto serial = tbb::filter_mode::serial_in_order;
  constexpr auto parallel = tbb::filter_mode::parallel;
  workers_.enter([&] {
    tbb::parallel_pipeline(2 * workers_.count(),
                           tbb::make_filter<void, Token>(serial, take) &
                               stage(parallel, &Stages::decode) & stage(serial, &Stages::order) &
                               stage(serial, &Stages::rate) & stage(parallel, &Stages::encode) &
                               tbb::make_filter<Token, void>(
                                   serial, [&](const Token& batch) { stages.commit(batch); }));
  });
  return stages.went_well();
}

}  // namespace teamskill
