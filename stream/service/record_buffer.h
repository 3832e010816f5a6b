#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "stream/records/text_buffer.h"
#include "stream/storage/transport.h"

namespace teamskill {

// Output records, written one after another into one piece of memory.
class RecordBuffer {
 public:
  // Starts a record, whose value is all that is then appended to the result: nothing, for a
  // tombstone.
  TextBuffer& add(Topic topic, std::string_view key) {
    starts_.push_back({topic, text_.size(), key.size()});
    text_.append(key);
    return text_;
  }

  std::size_t size() const { return starts_.size(); }
  std::size_t bytes() const { return text_.size(); }
  Topic topic(std::size_t index) const { return starts_[index].topic; }
  // Valid until the next `add`.
  Record operator[](std::size_t index) const {
    const Start& start = starts_[index];
    const std::size_t end = index + 1 < size() ? starts_[index + 1].begin : text_.size();
    const std::string_view whole = text_.view().substr(start.begin, end - start.begin);
    return {whole.substr(0, start.key_size), whole.substr(start.key_size)};
  }

  // Keeps the memory.
  void clear() {
    text_.clear();
    starts_.clear();
  }

 private:
  struct Start {
    Topic topic;
    std::size_t begin;
    std::size_t key_size;
  };

  TextBuffer text_;
  std::vector<Start> starts_;
};

}  // namespace teamskill
