#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sharding/pages.h"

namespace teamskill {

// Maps a 32-bit hash to row numbers, by linear probing from the start of a cache line, so that a
// search hardly ever leaves the line that was fetched. Keys stay in their rows, and the caller
// compares them, so equal hashes never merge two keys.
//
// `find` is safe beside one `insert`; `grow` and `erase` need the index alone.
class TagIndex {
 public:
  static constexpr std::uint32_t absent = 0xFFFF'FFFF;

  TagIndex() : slots_((mask_ + 1) * sizeof(Slot)) {}

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_.as<Slot>()[home(hash)]); }

  // The first row under this hash that `matches`.
  template <typename Matches>
  std::uint32_t find(std::uint32_t hash, const Matches& matches) const {
    for (std::size_t at = home(hash);; at = next(at)) {
      const Slot found = slot(at).load(std::memory_order_acquire);
      if (found == empty) return absent;
      if (hash_of(found) == hash && matches(row_of(found))) return row_of(found);
    }
  }

  // A row under this hash, which is nearly always the only one. It looks at the whole line, since
  // a branch on where the row lies would be guessed wrong.
  std::uint32_t guess(std::uint32_t hash) const {
    Slot* const line = &slots_.as<Slot>()[home(hash)];
    Slot last = empty;
    Slot least = ~Slot{0};
#pragma GCC unroll 8
    for (std::size_t at = 0; at < line_slots; ++at) {
      last = std::atomic_ref(line[at]).load(std::memory_order_acquire);
      least = std::min(least, last ^ Slot{hash} << 32);
    }
    if (hash_of(least) == 0 && hash != 0) [[likely]]
      return row_of(least);
    return last == empty && hash != 0 ? absent : find(hash, [](std::uint32_t) { return true; });
  }

  // Call `grow` first if `full`.
  void insert(std::uint32_t hash, std::uint32_t row) {
    std::size_t at = home(hash);
    while (slot(at).load(std::memory_order_relaxed) != empty) at = next(at);
    slot(at).store(pack(hash, row), std::memory_order_release);
    ++size_;
  }

  bool full() const { return size_ > mask_ / 2; }
  void grow();
  void erase(std::uint32_t hash, std::uint32_t row);
  std::size_t memory_bytes() const { return (mask_ + 1) * sizeof(Slot); }

 private:
  using Slot = std::uint64_t;
  static constexpr Slot empty = 0;
  static constexpr std::size_t line_slots = cache_line_bytes / sizeof(Slot);

  static Slot pack(std::uint32_t hash, std::uint32_t row) { return Slot{hash} << 32 | (row + 1); }
  static std::uint32_t hash_of(Slot slot) { return static_cast<std::uint32_t>(slot >> 32); }
  static std::uint32_t row_of(Slot slot) { return static_cast<std::uint32_t>(slot) - 1; }

  // The high bits choose the slot, which leaves the low ones to choose a stripe.
  std::size_t home(std::uint32_t hash) const {
    return (hash * (mask_ + 1) >> 32) & ~(line_slots - 1);
  }
  std::size_t next(std::size_t at) const { return (at + 1) & mask_; }
  std::atomic_ref<Slot> slot(std::size_t at) const {
    return std::atomic_ref(slots_.as<Slot>()[at]);
  }

  std::size_t mask_ = 511;
  Pages slots_;
  // On a line of its own, so that counting does not slow the threads that only find.
  alignas(cache_line_bytes) std::size_t size_ = 0;
};

}  // namespace teamskill
