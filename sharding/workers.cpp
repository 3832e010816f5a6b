#include "sharding/workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace teamskill {
namespace {

std::size_t core_count() { return static_cast<std::size_t>(tbb::info::default_concurrency()); }

class TbbWorkers final : public Workers {
 public:
  explicit TbbWorkers(std::size_t count)
      : count_(count),
        limit_(tbb::global_control::max_allowed_parallelism, std::max(count, core_count())),
        arena_(static_cast<int>(count)) {}

  std::size_t count() const override { return count_; }

  void for_each(std::size_t tasks, const std::function<void(std::size_t)>& task) override {
    enter([&] {
      tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, tasks, task); });
    });
  }

  void enter(const std::function<void()>& work) override { arena_.execute(work); }

 private:
  std::size_t count_;
  tbb::global_control limit_;  // Without it, oneTBB gives no more threads than cores.
  tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Workers> make_workers(std::size_t count) {
  return std::make_unique<TbbWorkers>(count == 0 ? core_count() : count);
}

}  // namespace teamskill
