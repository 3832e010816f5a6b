#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sharding/pages.h"
#include "sharding/workers.h"

namespace teamskill {

// Zeroed rows of one width that never move, so growing copies nothing and disturbs no reader of
// the rows that exist. One thread at a time may grow it.
template <typename Row>
class RowTable {
 public:
  explicit RowTable(std::size_t row_bytes = sizeof(Row))
      : row_bytes_(row_bytes), directory_(chunks_max * sizeof(std::byte*)) {}

  // For a tight loop: unlike the table's members, a local copy of this can stay in registers.
  struct View {
    std::byte* const* chunks;
    std::size_t row_bytes;

    Row& operator[](std::uint32_t row) const {
      return *reinterpret_cast<Row*>(chunks[row / chunk_rows] + (row % chunk_rows) * row_bytes);
    }
  };

  View view() const { return {directory_.as<std::byte*>(), row_bytes_}; }
  Row& operator[](std::uint32_t row) const { return view()[row]; }
  std::size_t size() const { return size_; }
  std::size_t row_bytes() const { return row_bytes_; }

  void grow_to(std::size_t size) {
    map_rows(size);
    if (size > size_) size_ = size;
  }

  // Before a large table grows to `size`, has each worker clear a page of what it will soon need.
  // Other threads may read rows meanwhile.
  void fetch_for(std::size_t size, Workers& workers) {
    const std::size_t page_rows = huge_page_bytes / row_bytes_;
    if (size <= fetched_ || size < page_rows) return;
    const std::size_t first = std::max({fetched_, size_, size - page_rows});
    const std::size_t pages = (size - first) / page_rows + workers.count();
    fetched_ = std::min(first + pages * page_rows, chunks_max * chunk_rows);
    map_rows(fetched_);
    workers.for_each(pages, [&](std::size_t page) {
      const std::size_t row = std::min(first + (page + 1) * page_rows, fetched_) - 1;
      *reinterpret_cast<char*>(&(*this)[static_cast<std::uint32_t>(row)]) = 0;
    });
  }

 private:
  // With rows a multiple of 8 bytes wide, a chunk is a whole number of huge pages.
  static constexpr std::size_t chunk_rows = huge_page_bytes / 8;
  static constexpr std::size_t chunks_max = (std::size_t{1} << 32) / chunk_rows;

  void map_rows(std::size_t count) {
    while (chunks_.size() * chunk_rows < count) {
      chunks_.emplace_back(chunk_rows * row_bytes_);
      directory_.as<std::byte*>()[chunks_.size() - 1] = chunks_.back().template as<std::byte>();
    }
  }

  std::size_t row_bytes_;
  Pages directory_;
  std::vector<Pages> chunks_;
  std::size_t size_ = 0;
  std::size_t fetched_ = 0;
};

}  // namespace teamskill
