#include "stream/files/file_reader.h"

#include <algorithm>
#include <span>
#include <utility>

#include "stream/formats/words.h"

namespace teamskill {
namespace {

constexpr std::size_t head_bytes = std::size_t{1} << 16;
constexpr std::size_t chunk_bytes_min = std::size_t{1} << 13;
constexpr std::size_t chunk_bytes_max = std::size_t{1} << 18;

// Enough to know JSON Lines by, which may come down a pipe one event at a time.
bool starts_with_event_line(std::string_view text) {
  const std::size_t end = text.find('\n');
  const std::string_view line = trimmed(text.substr(0, end));
  return end != std::string_view::npos && line.starts_with('{') && line.ends_with('}');
}

}  // namespace

std::int64_t Chunk::split(std::vector<RawEvent>& events) const {
  if (!overlong) return format->split(text, events);
  events.push_back({.bytes = text, .place = {}});
  return std::ranges::count(text, format->newline());
}

Result<FileReader> FileReader::open(std::unique_ptr<ByteStream> bytes, std::string_view path,
                                    const InputConfig& config) {
  Result<std::unique_ptr<ByteStream>> text = as_text(std::move(bytes));
  TEAMSKILL_TRY(text);
  FileReader reader;
  reader.text_ = std::move(*text);
  TEAMSKILL_TRY(reader.read_head());

  std::string_view body = reader.unread_;
  Result<std::shared_ptr<FileFormat>> format = FileFormat::detect(body, path, config);
  TEAMSKILL_TRY(format);
  reader.format_ = *format;
  const char newline = reader.format_->newline();
  const std::size_t header_size = reader.unread_.size() - body.size();
  reader.header_lines_ = std::ranges::count(reader.unread_.substr(0, header_size), newline);

  const std::size_t line_bytes = (body.size() + 1) / (std::ranges::count(body, newline) + 1);
  reader.chunk_bytes_ =
      reader.format_->one_event_a_line()
          ? std::clamp(line_bytes * batch_events_max, chunk_bytes_min, chunk_bytes_max)
          : chunk_bytes_max;
  reader.unread_.erase(0, header_size);
  return reader;
}

Status FileReader::read_head() {
  Chunk head;
  while (!at_end_ && head.text.size() < head_bytes && !starts_with_event_line(head.text)) {
    TEAMSKILL_TRY(read_more(head, head_bytes));
  }
  unread_ = head.text;
  return {};
}

Status FileReader::read_more(Chunk& chunk, std::size_t size_max) {
  const std::size_t held = chunk.text.size();
  chunk.buffer.resize(std::max(chunk.buffer.size(), held + size_max + event_padding_bytes));
  chunk.text = {chunk.buffer.data(), held};
  const Result<std::size_t> size = text_->read(std::span(chunk.buffer).subspan(held, size_max));
  TEAMSKILL_TRY(size);
  chunk.text = {chunk.buffer.data(), held + *size};
  at_end_ = *size == 0;
  return {};
}

bool FileReader::read(Chunk& chunk, std::vector<RawEvent>& events) {
  if (finished_) return false;
  chunk.format = format_;
  chunk.overlong = false;
  chunk.buffer.resize(std::max(chunk.buffer.size(), unread_.size() + event_padding_bytes));
  chunk.text = {chunk.buffer.data(), unread_.copy(chunk.buffer.data(), unread_.size())};

  FileFormat::Cut cut = cut_next(chunk, events);
  unread_ = chunk.text.substr(cut.size);
  chunk.text = chunk.text.substr(0, cut.size);
  chunk.damage = std::move(cut.damage);
  finished_ = chunk.damage || (at_end_ && unread_.empty());
  return true;
}

FileFormat::Cut FileReader::cut_next(Chunk& chunk, std::vector<RawEvent>& events) {
  // What came with the head is handed over first, since a pipe may have no more for now.
  for (bool wants_more = !std::exchange(holds_head_, false);; wants_more = true) {
    if (wants_more && !at_end_) {
      const Status status = read_more(chunk, std::max(chunk_bytes_, chunk.text.size()));
      if (!status) return {0, status.error()};
    }
    if (skipping_line_) {
      // Even an endless line comes back to the caller, who may have had enough.
      const std::size_t end = std::min(chunk.text.find(format_->newline()), chunk.text.size());
      skipping_line_ = end == chunk.text.size();
      chunk.text.remove_prefix(end);
      return {};
    }
    FileFormat::Cut cut = format_->cut(chunk.text, at_end_, events);
    if (cut.size > 0 || cut.damage || at_end_) return cut;
    if (chunk.text.size() <= event_bytes_max + chunk_bytes_max) continue;
    if (!format_->one_event_a_line()) return {0, Error{"an event is over the limit of 1 MiB"}};
    chunk.overlong = skipping_line_ = true;
    return {.size = chunk.text.size()};
  }
}

}  // namespace teamskill
