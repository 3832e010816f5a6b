// The pools of one process. Add them, attach observers, then start; after that any thread may call
// the const methods.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"
#include "stream/service/live_pool.h"

namespace teamskill {

inline constexpr std::string_view embedded_pool_name = "matches";

class Service {
 public:
  // Locks the state folder. Each pool keeps its files in a folder of its own name there.
  static Result<std::unique_ptr<Service>> open(const std::string& state_folder);

  // With no transport the pool is embedded.
  Result<LivePool*> add_pool(const std::string& name, const PoolSettings& settings,
                             std::unique_ptr<Transport> transport = nullptr);
  void start();
  // Drains the pools side by side. `ready` fails from the start of it.
  void drain();

  const std::vector<std::unique_ptr<LivePool>>& pools() const { return pools_; }
  LivePool* find(std::string_view name) const;
  // Fails, with the reason, while draining or while a pool is loading, stalled or stopped.
  Status ready() const;
  // Fails, with the reasons, once every pool has stopped: the process can do no more good.
  Status alive() const;

 private:
  Service(std::string folder, std::shared_ptr<Disk> lock);

  std::string folder_;
  std::shared_ptr<Disk> lock_;
  std::vector<std::unique_ptr<LivePool>> pools_;
  std::atomic<bool> draining_ = false;
};

}  // namespace teamskill
