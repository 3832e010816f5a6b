#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sharding/pages.h"
#include "sharding/workers.h"

namespace teamskill {

// Reusing a chunk saves the kernel from clearing another, but such a log must not be copied.
enum class NewItems : std::uint8_t { zeroed, stale };

// An endless array of items, of which only a moving stretch is in memory. A copy is cheap
// and keeps its stretch alive, so another thread can read items that the original has let go.
template <typename Item, NewItems Fresh = NewItems::zeroed>
class ChunkLog {
 public:
  static constexpr std::uint64_t chunk_items = huge_page_bytes / sizeof(Item);

  Item& operator[](std::uint64_t position) const {
    return (*chunks_)[position / chunk_items - first_]->template as<Item>()[position % chunk_items];
  }

  // Holds at least the positions from `begin` up to `end`. Neither may go back.
  void hold(std::uint64_t begin, std::uint64_t end) {
    const std::uint64_t first = begin / chunk_items;
    const std::uint64_t last = (end + chunk_items - 1) / chunk_items;
    const std::uint64_t old_last = first_ + chunks_->size();
    if (first == first_ && last <= old_last) return;
    if (Fresh == NewItems::stale && first > first_ && !chunks_->empty() && spares_.empty()) {
      spares_.push_back(chunks_->front());
    }
    auto chunks = std::make_shared<Chunks>();
    for (std::uint64_t chunk = first; chunk < std::max(last, old_last); ++chunk) {
      chunks->push_back(chunk < old_last ? (*chunks_)[chunk - first_] : new_chunk());
    }
    chunks_ = std::move(chunks);
    first_ = first;
  }

  // Whether holding up to `end` would take fresh memory, which the kernel is slow to clear.
  bool lacks_chunk_for(std::uint64_t end) const {
    return spares_.empty() && end > (first_ + chunks_->size()) * chunk_items;
  }
  // Has each worker clear one, as long as that is a small share of the log. Other threads may read
  // items meanwhile.
  void fetch_spare_chunks(Workers& workers) {
    spares_.resize(std::min(workers.count(), 1 + chunks_->size() / 4));
    for (auto& spare : spares_) spare = std::make_shared<Pages>(huge_page_bytes);
    workers.for_each(spares_.size(), [&](std::size_t i) { *spares_[i]->template as<Item>() = {}; });
  }

 private:
  using Chunks = std::vector<std::shared_ptr<Pages>>;

  std::shared_ptr<Pages> new_chunk() {
    if (spares_.empty()) return std::make_shared<Pages>(huge_page_bytes);
    auto spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
  }

  Chunks spares_;
  std::shared_ptr<const Chunks> chunks_ = std::make_shared<Chunks>();
  std::uint64_t first_ = 0;
};

}  // namespace teamskill
