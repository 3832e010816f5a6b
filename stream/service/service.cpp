#include "stream/service/service.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "stream/service/commands.h"

namespace teamskill {
namespace {

std::string describe(const LivePool& pool, const PoolStatus& status) {
  const std::string_view state = pool_state_names[static_cast<std::size_t>(status.state)];
  return fmt::format("pool {} is {}{}{}", pool.name(), state, status.trouble.empty() ? "" : ": ",
                     status.trouble);
}

}  // namespace

Service::Service(std::string folder, std::shared_ptr<Disk> lock)
    : folder_(std::move(folder)), lock_(std::move(lock)) {}

Result<std::unique_ptr<Service>> Service::open(const std::string& state_folder) {
  auto lock = open_disk(state_folder);
  TEAMSKILL_TRY(lock);
  return std::unique_ptr<Service>(new Service(state_folder, std::move(*lock)));
}

Result<LivePool*> Service::add_pool(const std::string& name, const PoolSettings& settings,
                                    std::unique_ptr<Transport> transport) {
  if (find(name) != nullptr) return Error{fmt::format("the pool {} is named twice", name)};
  const auto rules = Rules::of(settings.pool);
  TEAMSKILL_TRY(rules);
  auto disk = open_disk(std::filesystem::path(folder_) / name);
  TEAMSKILL_TRY(disk);
  pools_.push_back(
      std::make_unique<LivePool>(name, settings, *rules, std::move(*disk), std::move(transport)));
  return pools_.back().get();
}

void Service::start() {
  for (const auto& pool : pools_) pool->start();
}

void Service::drain() {
  draining_ = true;
  std::vector<std::jthread> threads;
  threads.reserve(pools_.size());
  for (const auto& pool : pools_) threads.emplace_back([&pool] { pool->drain(); });
}

LivePool* Service::find(std::string_view name) const {
  const auto found = std::ranges::find(pools_, name, &LivePool::name);
  return found == pools_.end() ? nullptr : found->get();
}

Status Service::ready() const {
  if (draining_) return Error{"the service is shutting down"};
  for (const auto& pool : pools_) {
    const PoolStatus status = pool->status();
    if (status.state == PoolState::loading || status.state == PoolState::stalled ||
        status.state == PoolState::stopped) {
      return Error{describe(*pool, status)};
    }
  }
  return {};
}

Status Service::alive() const {
  std::vector<std::string> reasons;
  for (const auto& pool : pools_) {
    const PoolStatus status = pool->status();
    if (status.state != PoolState::stopped) return {};
    reasons.push_back(describe(*pool, status));
  }
  return Error{fmt::format("{}", fmt::join(reasons, "; "))};
}

}  // namespace teamskill
