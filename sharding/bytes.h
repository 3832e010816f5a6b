// The byte streams that tables are saved to and loaded from. Values are stored as they lie in
// memory, little-endian. Framing, checksums and compression are the stream's business.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace teamskill {

static_assert(std::endian::native == std::endian::little);

// A sink that fails remembers why and ignores the rest; its owner asks it afterwards.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(const void* data, std::size_t size) = 0;

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    write(&value, sizeof value);
  }
  void put_text(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    write(text.data(), text.size());
  }
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Fills all of `data`, or returns false.
  [[nodiscard]] virtual bool read(void* data, std::size_t size) = 0;

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] bool get(T& value) {
    return read(&value, sizeof value);
  }
  [[nodiscard]] bool get_text(std::string& text, std::size_t size_max) {
    std::uint32_t size = 0;
    if (!get(size) || size > size_max) return false;
    text.resize(size);
    return read(text.data(), size);
  }
};

class StringSink final : public ByteSink {
 public:
  void write(const void* data, std::size_t size) override {
    bytes.append(static_cast<const char*>(data), size);
  }
  std::string bytes;
};

class StringSource final : public ByteSource {
 public:
  explicit StringSource(std::string_view bytes) : rest_(bytes) {}
  bool read(void* data, std::size_t size) override {
    if (size > rest_.size()) return false;
    rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
    return true;
  }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace teamskill
