#pragma once

#include <cstddef>
#include <utility>

namespace teamskill {

class Workers;

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

// Zeroed memory that costs nothing until it is touched. The tables are read at random, so large
// ones ask for huge pages: without them most reads would also miss the TLB.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes);  // Throws std::bad_alloc.
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Pages();

  template <typename T>
  T* as() const {
    return static_cast<T*>(data_);
  }

  // Has the kernel clear the first `bytes`, which nobody has used, on all the workers at once. A
  // huge page can take milliseconds, and left to a serial step it would keep the others waiting.
  void fetch(std::size_t bytes, Workers& workers) const;

 private:
  void swap(Pages& other) noexcept {
    std::swap(mapping_, other.mapping_);
    std::swap(mapped_bytes_, other.mapped_bytes_);
    std::swap(data_, other.data_);
  }

  void* data_ = nullptr;
  void* mapping_ = nullptr;
  std::size_t mapped_bytes_ = 0;
};

// Waits for every cache line of an object. Some processors drop prefetches that come in a burst,
// and a tight loop of these makes up for them with many misses at once.
[[gnu::always_inline]] inline void touch(const void* object, std::size_t bytes) {
  const volatile char* first = static_cast<const char*>(object);
  for (std::size_t at = 0; at < bytes; at += cache_line_bytes) static_cast<void>(first[at]);
  static_cast<void>(first[bytes - 1]);
}

// Starts fetching every cache line of an object.
[[gnu::always_inline]] inline void prefetch(const void* object, std::size_t bytes) {
  const auto* first = static_cast<const char*>(object);
  __builtin_prefetch(first);
  for (std::size_t at = cache_line_bytes; at < bytes; at += cache_line_bytes)
    __builtin_prefetch(first + at);
  __builtin_prefetch(first + bytes - 1);
}

}  // namespace teamskill
