#include "stream/pipeline.h"

#include <oneapi/tbb/parallel_pipeline.h>

#include <atomic>
#include <mutex>
#include <vector>

namespace teamskill {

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
    : workers_(workers), spares_(std::make_shared<SpareBatches>()) {}
Pipeline::~Pipeline() = default;

bool Pipeline::run(Pool& pool, const PipelineEnds& ends) {
  using Token = std::shared_ptr<Batch>;
  std::atomic<bool> refused = false;  // By `admit`: the batches before it still finish.
  std::atomic<bool> failed = false;   // By `commit`.

  // A dropped batch goes on as a null token.
  const auto stage = [&](tbb::filter_mode mode, auto step) {
    return tbb::make_filter<Token, Token>(mode, [&failed, step](Token batch) {
      return batch && !failed && step(*batch) ? std::move(batch) : nullptr;
    });
  };
  constexpr auto serial = tbb::filter_mode::serial_in_order;
  constexpr auto parallel = tbb::filter_mode::parallel;

  const auto read = [&](tbb::flow_control& flow) {
    Token batch = spares_->take();
    if (refused || failed || !ends.read(*batch)) flow.stop();
    return batch;
  };
  const auto decode = [&](Batch& batch) {
    if (ends.decode) ends.decode(batch);
    pool.look_up(batch);
    return true;
  };
  const auto order = [&](Batch& batch) {
    if (refused || (ends.admit && !ends.admit(batch))) {
      refused = true;
      return false;
    }
    pool.order(batch, ends.now, ends.take_snapshots);
    return true;
  };
  const auto rate = [&](Batch& batch) {
    pool.rate(batch, ends.detail, workers_);
    return true;
  };
  const auto encode = [&](Batch& batch) {
    if (ends.encode) ends.encode(batch);
    return true;
  };
  const auto commit = [&](const Token& batch) {
    if (batch && !failed && ends.commit && !ends.commit(batch)) failed = true;
  };

  workers_.enter([&] {
    tbb::parallel_pipeline(2 * workers_.count(), tbb::make_filter<void, Token>(serial, read) &
                                                     stage(parallel, decode) &
                                                     stage(serial, order) & stage(serial, rate) &
                                                     stage(parallel, encode) &
                                                     tbb::make_filter<Token, void>(serial, commit));
  });
  return !refused && !failed;
}

}  // namespace teamskill
