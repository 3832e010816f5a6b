// Events set aside to be read again, in any order. Their text goes to a temporary file, so memory
// holds only an index, of 32 bytes an event.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <vector>

#include "ratings/result.h"
#include "stream/batch.h"

namespace teamskill {

class Spool {
 public:
  // The file is in TMPDIR, has no name, and goes when the spool does.
  static Result<Spool> create();

  // Keeps the events of one chunk, each with its time or `no_time`.
  Status add(std::span<const RawEvent> events, std::span<const TimeMs> times);

  // Turns round each file that runs newest first, and then sorts by time, keeping ties in order.
  // An event with no time stays behind the one before it.
  void put_in_time_order();

  std::size_t size() const { return entries_.size(); }
  // Where a batch that starts at `first` should end.
  std::size_t batch_end(std::size_t first) const;
  // Adds padded events, whose bytes are in `buffer`. Any thread may call it.
  Status load(std::size_t first, std::size_t last, std::vector<char>& buffer,
              std::vector<RawEvent>& events) const;

 private:
  struct Entry {
    TimeMs time = no_time;
    std::uint64_t offset = 0;
    std::int64_t line = 0;
    std::int32_t file = 0;
    std::uint32_t size = 0;
  };

  static bool runs_newest_first(std::span<const Entry> entries);
  Status read_at(std::uint64_t offset, std::span<char> into) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  std::uint64_t file_size_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace teamskill
