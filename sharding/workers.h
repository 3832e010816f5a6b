#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace teamskill {

// Threads to spread work over. The thread that calls is one of them.
class Workers {
 public:
  virtual ~Workers() = default;
  virtual std::size_t count() const = 0;

  // Calls `task` for 0 to `tasks` - 1, in any order and perhaps at once, and waits. While it
  // waits the caller takes up no other work, so it may hold a lock.
  virtual void for_each(std::size_t tasks, const std::function<void(std::size_t)>& task) = 0;

  // Calls `work`, confining any oneTBB algorithm that it starts to these workers.
  virtual void enter(const std::function<void()>& work) = 0;
};

// oneTBB workers; 0 is one for each core. Give each thread that drives a pipeline its own: they
// draw on one shared set of threads.
[[nodiscard]] std::unique_ptr<Workers> make_workers(std::size_t count = 0);

}  // namespace teamskill
