// One file, as a series of chunks that each hold whole events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"
#include "stream/batch.h"
#include "stream/files/byte_stream.h"
#include "stream/files/file_format.h"

namespace teamskill {

// The bytes behind a batch's events, which are padded.
struct Chunk {
  // Completes the events that FileReader::read began, placed by line from the chunk's start, and
  // returns how many lines it has. Any thread may call it.
  std::int64_t split(std::vector<RawEvent>& events) const;

  std::vector<char> buffer;
  std::string_view text;
  std::shared_ptr<FileFormat> format;
  bool overlong = false;        // The text is the start of one line, too long to be an event.
  std::optional<Error> damage;  // What put an end to the file, just after the text.
};

class FileReader {
 public:
  // `path` is only a hint to the format.
  static Result<FileReader> open(std::unique_ptr<ByteStream> bytes, std::string_view path,
                                 const InputConfig& config);

  // Fills the chunk, perhaps with no events, or returns false at the end. From a pipe it hands
  // over the events that have arrived without waiting for more.
  bool read(Chunk& chunk, std::vector<RawEvent>& events);

  const std::shared_ptr<FileFormat>& format() const { return format_; }
  std::int64_t header_lines() const { return header_lines_; }
  std::uint64_t position() const { return text_->position(); }

 private:
  Status read_head();
  FileFormat::Cut cut_next(Chunk& chunk, std::vector<RawEvent>& events);
  // Appends to the chunk's text.
  Status read_more(Chunk& chunk, std::size_t size_max);

  std::unique_ptr<ByteStream> text_;
  std::shared_ptr<FileFormat> format_;
  std::string unread_;  // Read from the file, but in no chunk yet.
  std::size_t chunk_bytes_ = 0;
  std::int64_t header_lines_ = 0;
  bool holds_head_ = true;
  bool at_end_ = false;
  bool finished_ = false;
  bool skipping_line_ = false;
};

}  // namespace teamskill
