#include "stream/records/text_buffer.h"

#include <algorithm>
#include <utility>

namespace teamskill {

void TextBuffer::grow(std::size_t bytes) {
  constexpr std::size_t capacity_min = 256;
  const std::size_t capacity = std::max({capacity_min, 2 * capacity_, size_ + bytes});
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  capacity_ = capacity;
}

void TextBuffer::swap(TextBuffer& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
}

}  // namespace teamskill
