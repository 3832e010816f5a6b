#pragma once

#include <atomic>
#include <bit>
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

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(first_slot(hash)); }

  // The first row under this hash that `matches`.
  template <typename Matches>
  std::uint32_t find(std::uint32_t hash, const Matches& matches) const {
    for (std::size_t at = home(hash);; at = next(at)) {
      const Slot found = slot(at).load(std::memory_order_acquire);
      if (found == empty) return absent;
      if (hash_of(found) == hash && matches(row_of(found))) return row_of(found);
    }
  }

  // A row under this hash, which is nearly always the only one.
  std::uint32_t guess(std::uint32_t hash) const {
    Slot* const line = first_slot(hash);
    const auto read = [&](int at) {
      return std::atomic_ref(line[at]).load(std::memory_order_acquire);
    };
    // Under a hash of 0 this may be an empty slot, whose row is `absent`.
    if (const unsigned places = places_of(hash, line); places != 0) {
      const Slot found = read(std::countr_zero(places));
      if (hash_of(found) == hash) return row_of(found);
    } else if (read(line_slots - 1) == empty) {
      return absent;
    }
    return first_under(hash);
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

  // A bit for each of the line's slots that has this hash, with no branch to guess wrong. Beside an
  // insert it may miss the new slot, and what it finds is read again in order.
  [[gnu::no_sanitize("thread")]] static unsigned places_of(std::uint32_t hash, const Slot* line) {
    using Lanes [[gnu::vector_size(16), gnu::may_alias]] = std::int32_t;
    const auto* const pairs = reinterpret_cast<const Lanes*>(line);
    const auto wanted = static_cast<std::int32_t>(hash);
    const Lanes first = __builtin_shufflevector(pairs[0], pairs[1], 1, 3, 5, 7) == wanted;
    const Lanes last = __builtin_shufflevector(pairs[2], pairs[3], 1, 3, 5, 7) == wanted;
    Lanes bits = (first & Lanes{1, 2, 4, 8}) | (last & Lanes{16, 32, 64, 128});
    bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
    bits |= __builtin_shufflevector(bits, bits, 1, 0, 3, 2);
    return static_cast<unsigned>(bits[0]);
  }
  std::uint32_t first_under(std::uint32_t hash) const;

  // The high bits choose the slot, which leaves the low ones to choose a stripe.
  std::size_t home(std::uint32_t hash) const {
    return (hash * (mask_ + 1) >> 32) & ~(line_slots - 1);
  }
  Slot* first_slot(std::uint32_t hash) const { return &slots_.as<Slot>()[home(hash)]; }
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
