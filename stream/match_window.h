// The ids of a pool's latest matches, to catch repeats, and those that were declared void.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "sharding/bytes.h"
#include "sharding/chunk_log.h"
#include "sharding/recent_index.h"
#include "stream/batch.h"

namespace teamskill {

// The keys of the matches from `begin` up to `end`. It never changes once it is shared.
struct WindowKeys {
  ChunkLog<MatchKey> by_seq;
  Seq begin = 1;
  Seq end = 1;
  std::shared_ptr<const std::vector<MatchKey>> void_ids =
      std::make_shared<std::vector<MatchKey>>();  // Sorted.

  bool is_void(const MatchKey& id) const;
  void save(ByteSink& sink) const;
};

// Whoever calls any method holds `lock()`.
class MatchWindow {
 public:
  explicit MatchWindow(std::uint64_t size) : size_(size) {}
  [[nodiscard]] std::unique_lock<std::mutex> lock() const { return std::unique_lock(mutex_); }

  void prefetch(const MatchKey& key) const { index_.prefetch(key.id_low); }
  // False for nearly every new id, and quicker than `find`.
  bool may_hold(const MatchKey& id) const { return index_.filter().may_hold(id.id_low); }
  std::optional<Seq> find(const MatchKey& id) const {
    return index_.find(id.id_low, [&](Seq seq) { return keys_.by_seq[seq].same_id(id); });
  }
  // `seq` rises, perhaps with gaps.
  void add(Seq seq, const MatchKey& key);
  // Gets the memory that `count` more will need, sooner than `add` would.
  void make_room(std::uint64_t count, Workers& workers);
  void expect(std::uint64_t total) { expected_ = total; }
  void resize(std::uint64_t size);
  void remember_void(std::span<const MatchKey> ids);
  [[nodiscard]] bool load(ByteSource& source, Seq last_seq);

  const WindowKeys& keys() const { return keys_; }

 private:
  void slide_to(Seq end);
  void reset_index(std::uint64_t keys);
  void fill_index();

  mutable std::mutex mutex_;
  std::uint64_t size_;
  std::uint64_t expected_ = 0;
  WindowKeys keys_;
  RecentIndex index_;
};

struct MatchWindowView {
  WindowKeys keys;
  std::shared_ptr<const MatchWindow> live;  // For its index.
};

}  // namespace teamskill
