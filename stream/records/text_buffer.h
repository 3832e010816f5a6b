#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

namespace teamskill {

// Text that grows at its end. Unlike std::string it lends out room without filling it first, so a
// writer checks for space once a record. Growing moves the bytes: keep offsets, not pointers.
class TextBuffer {
 public:
  std::string_view view() const { return {bytes_.get(), size_}; }
  std::size_t size() const { return size_; }
  // Keeps the memory.
  void clear() { size_ = 0; }

  // Where up to `bytes` more may be written. `keep` then says where the writing stopped.
  char* room(std::size_t bytes) {
    if (!bytes_ || capacity_ - size_ < bytes) grow(bytes);
    return bytes_.get() + size_;
  }
  void keep(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.get()); }

  void append(std::string_view text) {
    if (!text.empty()) std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  void append(char byte) {
    *room(1) = byte;
    ++size_;
  }

  TextBuffer() = default;
  // Copyable so that it can live in a std::any.
  TextBuffer(const TextBuffer& other) { append(other.view()); }
  TextBuffer(TextBuffer&& other) noexcept { swap(other); }
  TextBuffer& operator=(TextBuffer other) noexcept {
    swap(other);
    return *this;
  }

 private:
  void grow(std::size_t bytes);
  void swap(TextBuffer& other) noexcept;

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace teamskill
