#include "stream/files/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace teamskill {
namespace {

Error spool_error(std::error_code code = {errno, std::generic_category()}) {
  return {
      fmt::format("cannot keep a temporary copy of the history: {}; set TMPDIR to a folder "
                  "with room for it",
                  code.message())};
}

}  // namespace

Result<Spool> Spool::create() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "teamskill-XXXXXX";
  if (error) return spool_error(error);
  const int descriptor = ::mkstemp(path.data());
  if (descriptor < 0) return spool_error();
  ::unlink(path.c_str());
  Spool spool;
  spool.file_ = {::fdopen(descriptor, "w"), &std::fclose};
  if (!spool.file_) return spool_error();
  return spool;
}

Status Spool::add(std::span<const RawEvent> events, std::span<const TimeMs> times) {
  if (events.empty()) return {};
  const char* const begin = events.front().bytes.data();
  const std::string_view text(begin, events.back().bytes.data() + events.back().bytes.size());
  if (std::fwrite(text.data(), text.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0) {
    return spool_error();
  }
  for (std::size_t i = 0; i < events.size(); ++i) {
    entries_.push_back(
        {.time = times[i],
         .offset = file_size_ + static_cast<std::uint64_t>(events[i].bytes.data() - begin),
         .line = events[i].place.offset,
         .file = events[i].place.partition,
         .size = static_cast<std::uint32_t>(events[i].bytes.size())});
  }
  file_size_ += text.size();
  return {};
}

// A few strays are allowed, so that a nearly ordered history reads the same from either end. A
// shuffled one falls about as often as it rises, and keeps its ties in file order.
bool Spool::runs_newest_first(std::span<const Entry> entries) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  TimeMs previous = no_time;
  for (const Entry& entry : entries) {
    if (entry.time == no_time) continue;
    rises += previous != no_time && entry.time > previous;
    falls += entry.time < previous;
    previous = entry.time;
  }
  return falls > 9 * rises;
}

void Spool::put_in_time_order() {
  for (auto first = entries_.begin(); first != entries_.end();) {
    const auto last =
        std::ranges::upper_bound(first, entries_.end(), first->file, {}, &Entry::file);
    if (runs_newest_first({first, last})) std::reverse(first, last);
    first = last;
  }
  TimeMs previous = no_time;
  for (Entry& entry : entries_) {
    if (entry.time == no_time) entry.time = previous;
    previous = entry.time;
  }
  if (!std::ranges::is_sorted(entries_, {}, &Entry::time)) {
    std::ranges::stable_sort(entries_, {}, &Entry::time);
  }
}

std::size_t Spool::batch_end(std::size_t first) const {
  const std::size_t limit = std::min(entries_.size(), first + batch_events_max);
  std::size_t last = first;
  for (std::size_t bytes = 0; last < limit && bytes < batch_bytes_max; ++last) {
    bytes += entries_[last].size;
  }
  return last;
}

Status Spool::read_at(std::uint64_t offset, std::span<char> into) const {
  const ssize_t size =
      ::pread(::fileno(file_.get()), into.data(), into.size(), static_cast<off_t>(offset));
  if (size != std::ssize(into)) return spool_error();
  return {};
}

Status Spool::load(std::size_t first, std::size_t last, std::vector<char>& buffer,
                   std::vector<RawEvent>& events) const {
  const auto entries = std::span(entries_).subspan(first, last - first);
  std::uint64_t begin = file_size_;
  std::uint64_t end = 0;
  std::size_t bytes = 0;
  for (const Entry& entry : entries) {
    begin = std::min(begin, entry.offset);
    end = std::max(end, entry.offset + entry.size);
    bytes += entry.size;
  }
  // Events that lie close together, as in a file read backwards, take one read between them.
  const bool together = end - begin <= 4 * bytes;
  const std::size_t size = together ? end - begin : bytes;
  buffer.resize(std::max(buffer.size(), size + event_padding_bytes));
  if (together) TEAMSKILL_TRY(read_at(begin, std::span(buffer).first(size)));

  std::size_t filled = 0;
  for (const Entry& entry : entries) {
    const auto text =
        std::span(buffer).subspan(together ? entry.offset - begin : filled, entry.size);
    if (!together) TEAMSKILL_TRY(read_at(entry.offset, text));
    filled += entry.size;
    events.push_back({.bytes = {text.data(), text.size()}, .place = {entry.file, entry.line}});
  }
  return {};
}

}  // namespace teamskill
