// The compact encoding of journal entries: integers as varints, the rest as it lies in memory.
// A struct is stored by listing its members in a static `fields`, whose order may never change.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "stream/records/text_buffer.h"

namespace teamskill {

template <typename T>
concept HasFields = requires(T& value) { T::fields(value); };

// It must have no padding.
template <typename T>
concept StoredRaw = std::is_trivially_copyable_v<T> && !std::integral<T> && !HasFields<T>;

class WireWriter {
 public:
  explicit WireWriter(TextBuffer& out) : out_(out) {}

  template <typename T>
  void raw(const T& value) {
    char* at = out_.room(sizeof value);
    std::memcpy(at, &value, sizeof value);
    out_.keep(at + sizeof value);
  }
  void number(std::uint64_t value) {
    char* at = out_.room(10);
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at++ = static_cast<char>(value);
    out_.keep(at);
  }
  // Small on either side of zero is short.
  void signed_number(std::int64_t value) {
    number((static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
  }
  void text(std::string_view value) {
    number(value.size());
    out_.append(value);
  }

  void put(std::unsigned_integral auto value) { number(value); }
  void put(std::signed_integral auto value) { signed_number(value); }
  void put(const StoredRaw auto& value) { raw(value); }
  void put(const std::string& value) { text(value); }
  template <HasFields T>
  void put(const T& value) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(value));
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    number(values.size());
    for (const T& value : values) put(value);
  }
  template <typename Key, typename Value>
  void put(const std::map<Key, Value>& values) {
    number(values.size());
    for (const auto& [key, value] : values) {
      put(key);
      put(value);
    }
  }
  template <typename... Kinds>
  void put(const std::variant<Kinds...>& value) {
    number(value.index());
    std::visit([this](const auto& held) { this->put(held); }, value);
  }

 private:
  TextBuffer& out_;
};

// Safe on any bytes. Once something is wrong, `failed` is set and all else reads as zero or empty.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  bool failed() const { return failed_; }
  std::string_view rest() const { return rest_; }
  bool read_whole() const { return !failed_ && rest_.empty(); }
  void require(bool condition) {
    if (condition) [[likely]]
      return;
    failed_ = true;
    rest_ = {};
  }

  template <typename T>
  T raw() {
    T value{};
    require(rest_.size() >= sizeof value);
    if (failed_) return value;
    rest_.remove_prefix(rest_.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
  }
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = raw<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    require(false);
    return 0;
  }
  template <typename T>
  T number_up_to(T most) {
    const std::uint64_t value = number();
    require(value <= most);
    return failed_ ? 0 : static_cast<T>(value);
  }
  std::int64_t signed_number() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  // How many items follow; each takes a byte at least.
  std::size_t count() {
    const std::uint64_t value = number();
    require(value <= rest_.size());
    return failed_ ? 0 : value;
  }
  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }

  template <std::unsigned_integral T>
  void get(T& value) {
    value = static_cast<T>(number());
  }
  template <std::signed_integral T>
  void get(T& value) {
    value = static_cast<T>(signed_number());
  }
  template <StoredRaw T>
  void get(T& value) {
    value = raw<T>();
  }
  void get(std::string& value) { value = text(); }
  template <HasFields T>
  void get(T& value) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(value));
  }
  template <typename T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <typename T>
  void get(std::vector<T>& values) {
    for (std::size_t left = count(); left > 0 && !failed_; --left) get(values.emplace_back());
  }
  template <typename Key, typename Value>
  void get(std::map<Key, Value>& values) {
    for (std::size_t left = count(); left > 0 && !failed_; --left) {
      Key key{};
      get(key);
      get(values[key]);
    }
  }
  template <typename... Kinds>
  void get(std::variant<Kinds...>& value) {
    const std::uint64_t wanted = number_up_to(sizeof...(Kinds) - 1);
    std::uint64_t index = 0;
    ((index++ == wanted ? get(value.template emplace<Kinds>()) : void()), ...);
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace teamskill
