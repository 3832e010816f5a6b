#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "stream/files/file_format.h"
#include "stream/formats/event_decoder.h"
#include "stream/formats/words.h"

namespace teamskill {
namespace {

constexpr std::size_t npos = std::string_view::npos;

class JsonFormat : public FileFormat {
 public:
  explicit JsonFormat(const InputConfig& config)
      : decoder_(config), mapped_(!config.mapping.empty()) {}

  std::string description() const final {
    return fmt::format("{}{}", one_event_a_line() ? "JSON Lines" : "JSON",
                       mapped_ ? ", through input.mapping" : "");
  }

  bool is_json() const final { return true; }

  bool decode(MatchBuilder& builder, std::size_t first, std::size_t last) const final {
    decoder_.decode(builder, first, last);
    return true;
  }

 private:
  EventDecoder decoder_;
  bool mapped_;
};

class JsonLines final : public JsonFormat {
 public:
  using JsonFormat::JsonFormat;

  bool one_event_a_line() const override { return true; }

  Cut cut(std::string_view text, bool at_end, std::vector<RawEvent>& /*events*/) override {
    return {.size = at_end ? text.size() : text.rfind('\n') + 1};
  }

  std::int64_t split(std::string_view text, std::vector<RawEvent>& events) const override {
    std::int64_t line = -1;
    for_each_part(text, '\n', [&](std::string_view event) {
      ++line;
      // Files that were joined each bring their own.
      if (event.starts_with(byte_order_mark)) event.remove_prefix(byte_order_mark.size());
      event = trimmed(event);
      if (!event.empty()) events.push_back({.bytes = event, .place = {.offset = line}});
    });
    return line;
  }
};

// The size of the value at the start of `text`, or npos if it does not end there. Only brackets
// and quotes are heeded; the decoder judges the rest.
std::size_t value_size(std::string_view text) {
  if (text[0] != '{' && text[0] != '[' && text[0] != '"') return text.find_first_of(",] \t\r\n", 1);
  static constexpr auto depth_change = [] {
    std::array<std::int8_t, 256> change{};
    change['{'] = change['['] = 1;
    change['}'] = change[']'] = -1;
    return change;
  }();
  int depth = 0;
  int outside_string = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '\\') [[unlikely]] {
      ++at;
      continue;
    }
    outside_string ^= static_cast<int>(byte == '"');
    depth += depth_change[byte] * outside_string;
    if (depth == 0 && outside_string == 1) return at + 1;
  }
  return npos;
}

class JsonDocument final : public JsonFormat {
 public:
  using JsonFormat::JsonFormat;

  bool one_event_a_line() const override { return false; }

  Cut cut(std::string_view text, bool at_end, std::vector<RawEvent>& events) override {
    std::size_t at = 0;
    while (at < text.size()) {
      if (is_space(text[at]) || take_punctuation(text[at])) {
        ++at;
        continue;
      }
      if (state_ == State::after_event || text[at] == ',' || text[at] == ']' || text[at] == '}') {
        return {at, Error{fmt::format("not valid JSON near {}", in_quotes(text.substr(at)))}};
      }
      const std::size_t size = value_size(text.substr(at));
      if (size == npos) break;
      events.push_back({.bytes = text.substr(at, size), .place = {}});
      at += size;
      if (state_ != State::outside_array) state_ = State::after_event;
    }
    if (at_end && (at < text.size() || state_ != State::outside_array)) {
      return {at, Error{"not valid JSON: it is cut short, or a quote or bracket is unmatched"}};
    }
    return {.size = at};
  }

  std::int64_t split(std::string_view text, std::vector<RawEvent>& events) const override {
    std::int64_t line = 0;
    const auto* counted = std::string_view(text).begin();
    for (RawEvent& event : events) {
      line += std::count(std::exchange(counted, event.bytes.begin()), event.bytes.begin(), '\n');
      event.place.offset = line;
    }
    return line + std::count(counted, text.data() + text.size(), '\n');
  }

 private:
  enum class State : std::uint8_t { outside_array, array_start, after_event, after_comma };

  bool take_punctuation(char c) {
    if (c == '[' && state_ == State::outside_array) {
      state_ = State::array_start;
    } else if (c == ',' && state_ == State::after_event) {
      state_ = State::after_comma;
    } else if (c == ']' && (state_ == State::array_start || state_ == State::after_event)) {
      state_ = State::outside_array;
    } else {
      return false;
    }
    return true;
  }

  State state_ = State::outside_array;
};

}  // namespace

std::shared_ptr<FileFormat> make_json_lines_format(const InputConfig& config) {
  return std::make_shared<JsonLines>(config);
}

std::shared_ptr<FileFormat> make_json_document_format(const InputConfig& config) {
  return std::make_shared<JsonDocument>(config);
}

}  // namespace teamskill
