#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <thread>

#include "sharding/pages.h"

namespace teamskill {

// Maps a hash to positions in a log whose oldest entries expire. Expiry costs nothing: a slot is
// free once its position is behind the log's tail. Finding or inserting touches one cache line.
// Keys stay in the log, and the caller compares them.
//
// Threads may all find, or all `insert_locked`, but not both at once.
class RecentIndex {
  struct Bucket;

 public:
  // For a tight loop, where a local copy stays in registers. Good until the index is reset.
  struct Filter {
    const Bucket* buckets;
    std::size_t bucket_count;
    std::uint32_t tail;

    void prefetch(std::uint64_t hash) const {
      __builtin_prefetch(&buckets[home(hash, bucket_count)]);
    }
    // False for nearly every hash that `find` would not find, and quicker.
    bool may_hold(std::uint64_t hash) const {
      const Bucket& bucket = buckets[home(hash, bucket_count)];
      return bucket.may_hold(tag(hash)) || bucket.spilled >= tail;
    }
  };

  Filter filter() const { return {buckets(), bucket_count_, tail_}; }
  void prefetch(std::uint64_t hash) const { filter().prefetch(hash); }

  // A position at or after the tail, under this hash, that `matches`.
  template <typename Matches>
  std::optional<std::uint64_t> find(std::uint64_t hash, const Matches& matches) const {
    std::size_t at = home(hash);
    for (std::size_t probes = 0; probes < bucket_count_; ++probes, at = next(at)) {
      const Bucket& bucket = buckets()[at];
      if (bucket.may_hold(tag(hash))) {
        for (std::size_t slot = 0; slot < bucket_slots; ++slot) {
          if (bucket.tags[slot] != tag(hash) || bucket.places[slot] < tail_) continue;
          if (matches(position_of(bucket.places[slot]))) return position_of(bucket.places[slot]);
        }
      }
      if (bucket.spilled < tail_) break;
    }
    return std::nullopt;
  }

  // Positions must roughly rise, and the index must have `room_for` them.
  void insert(std::uint64_t hash, std::uint64_t position) {
    for (std::size_t at = home(hash); !take(buckets()[at], hash, position);) at = next(at);
  }

  // Each bucket is a stripe. Its lock shares the line that the insert needs anyway.
  void insert_locked(std::uint64_t hash, std::uint64_t position) {
    for (std::size_t at = home(hash);; at = next(at)) {
      const std::atomic_ref lock(buckets()[at].locked);
      while (lock.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
      const bool taken = take(buckets()[at], hash, position);
      lock.store(false, std::memory_order_release);
      if (taken) return;
    }
  }

  void expire_before(std::uint64_t tail) {
    tail_ = static_cast<Place>(std::min<std::uint64_t>(tail - base_ + 1, places_max));
  }

  // Whether it can hold this many live entries, at positions below `end`.
  bool room_for(std::uint64_t entries, std::uint64_t end) const {
    return entries <= capacity_ && end - base_ < places_max;
  }

  // Empties the index, for the caller to fill again from the log. Half full, one bucket in fifty
  // spills into the next, and three quarters full one in seven.
  void reset(std::uint64_t capacity, std::uint64_t tail, std::uint64_t percent_full = 50) {
    capacity_ = capacity;
    bucket_count_ = capacity * 100 / percent_full / bucket_slots + 1;
    pages_ = {};  // So that old and new never add up.
    pages_ = Pages(bucket_count_ * sizeof(Bucket));
    base_ = tail;
    tail_ = 1;
  }
  // Straight after `reset`.
  void fetch_memory(Workers& workers) { pages_.fetch(bucket_count_ * sizeof(Bucket), workers); }

 private:
  using Place = std::uint32_t;  // A position less `base_`, from 1, so that zeroed slots are free.
  static constexpr Place places_max = 0xFFFF'FFFF;
  static constexpr std::size_t bucket_slots = 8;

  struct alignas(cache_line_bytes) Bucket {
    std::array<std::uint16_t, bucket_slots> tags;
    std::array<Place, bucket_slots> places;
    Place spilled;  // The latest entry that found the bucket full and went on to the next.
    std::uint8_t oldest;
    bool locked;

    // Compares all the tags at once, because nearly every search finds none.
    bool may_hold(std::uint16_t tag) const {
      using Lanes [[gnu::vector_size(16)]] = std::uint16_t;
      const auto same = std::bit_cast<Lanes>(tags) == tag;
      const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(same);
      return (low | high) != 0;
    }
  };

  bool take(Bucket& bucket, std::uint64_t hash, std::uint64_t position) const {
    const auto place = static_cast<Place>(position - base_ + 1);
    const std::size_t slot = bucket.oldest;
    if (bucket.places[slot] >= tail_) {
      bucket.spilled = std::max(bucket.spilled, place);
      return false;
    }
    bucket.tags[slot] = tag(hash);
    bucket.places[slot] = place;
    bucket.oldest = (slot + 1) % bucket_slots;
    return true;
  }

  Bucket* buckets() const { return pages_.as<Bucket>(); }
  static std::uint16_t tag(std::uint64_t hash) { return static_cast<std::uint16_t>(hash); }
  static std::size_t home(std::uint64_t hash, std::size_t count) {
    return (hash >> 32) * count >> 32;
  }
  std::size_t home(std::uint64_t hash) const { return home(hash, bucket_count_); }
  std::size_t next(std::size_t at) const { return at + 1 == bucket_count_ ? 0 : at + 1; }
  std::uint64_t position_of(Place place) const { return base_ + place - 1; }

  Pages pages_{sizeof(Bucket)};
  std::size_t bucket_count_ = 1;
  std::uint64_t capacity_ = 0;
  std::uint64_t base_ = 0;
  Place tail_ = 1;
};

}  // namespace teamskill
