#include "stream/files/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <any>
#include <optional>
#include <utility>

#include "stream/files/file_reader.h"
#include "stream/formats/match_builder.h"

namespace teamskill {
namespace {

template <typename State>
State& state_of(Batch& batch) {
  auto* const state = std::any_cast<State>(&batch.source_state);
  return state != nullptr ? *state : batch.source_state.emplace<State>();
}

Result<FileReader> open_reader(const HistoryFile& file, const InputConfig& config) {
  Result<std::unique_ptr<ByteStream>> bytes = open_file(file.path);
  TEAMSKILL_TRY(bytes);
  return FileReader::open(std::move(*bytes), file.path, config);
}

DateOrder date_order_shown(const FileFormat& format, const std::vector<RawEvent>& events) {
  for (const RawEvent& event : events) {
    const DateOrder order = format.date_order_shown(event.bytes);
    if (order != DateOrder::unknown) return order;
  }
  return DateOrder::unknown;
}

// Reads a file afresh, as far as the first date that can be read only one way.
DateOrder find_date_order(const HistoryFile& file, const InputConfig& config) {
  Result<FileReader> reader = open_reader(file, config);
  DateOrder order = DateOrder::unknown;
  Chunk chunk;
  for (std::vector<RawEvent> events;
       reader && order == DateOrder::unknown && reader->read(chunk, events); events.clear()) {
    chunk.split(events);
    order = date_order_shown(*chunk.format, events);
  }
  return order;
}

class FilePass final : public Pass {
 public:
  FilePass(std::vector<HistoryFile>& files, const InputConfig& config)
      : files_(files), config_(config) {
    for (const HistoryFile& file : files) total_bytes_ += file.size;
  }

  bool read(Batch& batch) override {
    State& state = state_of<State>(batch);
    state.first_line = 0;
    batch.events_padded = true;
    while (!reader_ || !reader_->read(state.chunk, batch.events)) {
      if (reader_) done_bytes_ += reader_->position();
      reader_.reset();
      if (opened_ == files_.size()) return false;
      Result<FileReader> reader = open_reader(files_[opened_++], config_);
      if (!reader) {
        state.chunk.format = nullptr;
        state.chunk.damage = reader.error();
        break;
      }
      reader_ = std::move(*reader);
      files_[opened_ - 1].format = reader_->format();
      state.first_line = reader_->header_lines() + 1;
    }
    state.file = opened_ - 1;
    return true;
  }

  void decode(Batch& batch) const override {
    State& state = state_of<State>(batch);
    if (!state.chunk.format) return;
    state.lines = state.chunk.split(batch.events);
    state.dated = decode_events(batch, *state.chunk.format);
  }

  Status admit(Batch& batch) override {
    const State& state = state_of<State>(batch);
    const HistoryFile& file = files_[state.file];
    if (!state.chunk.format) {
      return Error{fmt::format("{}: {}", file.name(), state.chunk.damage->message)};
    }
    if (state.first_line != 0) line_ = state.first_line;
    for (RawEvent& event : batch.events) {
      event.place = {static_cast<std::int32_t>(state.file), line_ + event.place.offset};
    }
    line_ += state.lines;
    if (state.chunk.damage) {
      return Error{fmt::format("{}: {}", file.name(line_), state.chunk.damage->message)};
    }
    return state.dated ? Status() : decode_with_date_order(batch, file);
  }

  double progress() const override {
    const std::uint64_t bytes = done_bytes_ + (reader_ ? reader_->position() : 0);
    return total_bytes_ == 0 ? 0 : static_cast<double>(bytes) / static_cast<double>(total_bytes_);
  }

 private:
  struct State {
    Chunk chunk;
    std::size_t file = 0;
    std::int64_t first_line = 0;  // Only for the first chunk of a file.
    std::int64_t lines = 0;
    bool dated = true;
  };

  bool decode_events(Batch& batch, const FileFormat& format) const {
    MatchBuilder builder(batch, config_);
    return format.decode(builder, 0, batch.events.size());
  }

  // Not knowing the order is the file's fault and no row's, so it cannot be skipped.
  Status decode_with_date_order(Batch& batch, const HistoryFile& file) const {
    FileFormat& format = *file.format;
    if (format.date_order == DateOrder::unknown) {
      format.date_order =
          file.is_pipe ? date_order_shown(format, batch.events) : find_date_order(file, config_);
    }
    std::vector<RawEvent> events = std::move(batch.events);
    batch.clear();
    batch.events = std::move(events);
    batch.events_padded = true;
    MatchBuilder builder(batch, config_);
    for (std::size_t event = 0; event < batch.events.size(); ++event) {
      if (format.decode(builder, event, event + 1)) continue;
      return Error{fmt::format("{}: {}", file.name(batch.events[event].place.offset),
                               batch.rejections.back().message)};
    }
    return {};
  }

  std::vector<HistoryFile>& files_;
  const InputConfig& config_;
  std::uint64_t total_bytes_ = 0;

  // For `read`.
  std::optional<FileReader> reader_;
  std::size_t opened_ = 0;
  std::uint64_t done_bytes_ = 0;

  std::int64_t line_ = 0;  // For `admit`.
};

class SpoolPass final : public Pass {
 public:
  SpoolPass(const Spool& spool, const std::vector<HistoryFile>& files, const InputConfig& config)
      : spool_(spool), files_(files), config_(config) {}

  bool read(Batch& batch) override {
    State& state = state_of<State>(batch);
    state.first = next_;
    state.last = next_ = spool_.batch_end(next_);
    batch.events_padded = true;
    return state.first < state.last;
  }

  void decode(Batch& batch) const override {
    State& state = state_of<State>(batch);
    state.loaded = spool_.load(state.first, state.last, state.buffer, batch.events);
    MatchBuilder builder(batch, config_);
    for (std::size_t first = 0, last = 0; first < batch.events.size(); first = last) {
      const std::int32_t file = batch.events[first].place.partition;
      while (last < batch.events.size() && batch.events[last].place.partition == file) ++last;
      files_[static_cast<std::size_t>(file)].format->decode(builder, first, last);
    }
  }

  Status admit(Batch& batch) override { return state_of<State>(batch).loaded; }

  double progress() const override {
    return static_cast<double>(next_) /
           static_cast<double>(std::max<std::size_t>(spool_.size(), 1));
  }

 private:
  struct State {
    std::vector<char> buffer;
    std::size_t first = 0;
    std::size_t last = 0;
    Status loaded;
  };

  const Spool& spool_;
  const std::vector<HistoryFile>& files_;
  const InputConfig& config_;
  std::size_t next_ = 0;
};

}  // namespace

std::string HistoryFile::name(std::int64_t line) const {
  const std::string shown = path == "-" ? "stdin" : path;
  return line == 0 ? shown : fmt::format("{}:{}", shown, line);
}

std::unique_ptr<Pass> make_file_pass(std::vector<HistoryFile>& files, const InputConfig& config) {
  return std::make_unique<FilePass>(files, config);
}

std::unique_ptr<Pass> make_spool_pass(const Spool& spool, const std::vector<HistoryFile>& files,
                                      const InputConfig& config) {
  return std::make_unique<SpoolPass>(spool, files, config);
}

}  // namespace teamskill
