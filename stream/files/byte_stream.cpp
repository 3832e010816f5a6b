#include "stream/files/byte_stream.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "stream/formats/words.h"

namespace teamskill {
namespace {

Error last_system_error() { return {std::generic_category().message(errno)}; }

class FileStream final : public ByteStream {
 public:
  explicit FileStream(int descriptor) : descriptor_(descriptor) {}
  FileStream(const FileStream&) = delete;
  FileStream& operator=(const FileStream&) = delete;
  ~FileStream() override { ::close(descriptor_); }

  Result<std::size_t> read(std::span<char> into) override {
    const ssize_t size = TEMP_FAILURE_RETRY(::read(descriptor_, into.data(), into.size()));
    if (size < 0) return last_system_error();
    position_ += static_cast<std::uint64_t>(size);
    return static_cast<std::size_t>(size);
  }
  std::uint64_t position() const override { return position_; }

 private:
  int descriptor_;
  std::uint64_t position_ = 0;
};

// A stream whose first bytes can be looked at before they are read, even if it is a pipe.
class PeekedStream final : public ByteStream {
 public:
  static Result<std::unique_ptr<PeekedStream>> create(std::unique_ptr<ByteStream> source) {
    auto stream = std::make_unique<PeekedStream>();
    stream->source_ = std::move(source);
    for (std::array<char, 4> bytes{}; stream->head.size() < bytes.size();) {
      const Result<std::size_t> size = stream->source_->read(bytes);
      TEAMSKILL_TRY(size);
      if (*size == 0) break;
      stream->head.append(bytes.data(), *size);
    }
    return stream;
  }

  Result<std::size_t> read(std::span<char> into) override {
    if (head.empty()) return source_->read(into);
    const std::size_t size = head.copy(into.data(), into.size());
    head.erase(0, size);
    return size;
  }
  std::uint64_t position() const override { return source_->position(); }

  std::string head;

 private:
  std::unique_ptr<ByteStream> source_;
};

// Converts another stream, a buffer at a time.
class Filter : public ByteStream {
 public:
  explicit Filter(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  Result<std::size_t> read(std::span<char> into) final {
    while (true) {
      const std::size_t waiting = input_.size();
      const Result<std::size_t> size = convert(input_, into);
      TEAMSKILL_TRY(size);
      produced_ += *size;
      if (produced_ > expansion_free_bytes + expansion_ratio_max * position()) {
        return Error{
            fmt::format("it expands to over {} times its size; if that is right, "
                        "decompress it first",
                        expansion_ratio_max)};
      }
      if (*size > 0) return *size;
      if (input_.size() < waiting) continue;

      std::ranges::copy(input_, buffer_.begin());
      const Result<std::size_t> more = source_->read(std::span(buffer_).subspan(input_.size()));
      TEAMSKILL_TRY(more);
      if (*more == 0 && (!input_.empty() || unfinished)) return Error{"the file is cut short"};
      if (*more == 0) return std::size_t{0};
      input_ = std::span(buffer_).first(input_.size() + *more);
    }
  }
  std::uint64_t position() const final { return source_->position(); }

 protected:
  // Takes what it uses off `input`, and returns how much it wrote.
  virtual Result<std::size_t> convert(std::span<char>& input, std::span<char> output) = 0;

  bool unfinished = false;  // The data may not end here.

 private:
  std::unique_ptr<ByteStream> source_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16);
  std::span<char> input_;
  std::uint64_t produced_ = 0;
};

class GzipFilter final : public Filter {
 public:
  explicit GzipFilter(std::unique_ptr<ByteStream> source) : Filter(std::move(source)) {
    constexpr int gzip_only = 16;
    TEAMSKILL_CHECK(inflateInit2(&state_, MAX_WBITS + gzip_only) == Z_OK);
  }
  ~GzipFilter() override { inflateEnd(&state_); }

 private:
  Result<std::size_t> convert(std::span<char>& input, std::span<char> output) override {
    if (input.empty() && !unfinished) return std::size_t{0};
    state_.next_in = reinterpret_cast<const Bytef*>(input.data());
    state_.avail_in = static_cast<uInt>(input.size());
    state_.next_out = reinterpret_cast<Bytef*>(output.data());
    state_.avail_out = static_cast<uInt>(output.size());
    const int code = inflate(&state_, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) {
      return Error{
          fmt::format("damaged gzip data: {}", state_.msg != nullptr ? state_.msg : zError(code))};
    }
    input = input.last(state_.avail_in);
    unfinished = code != Z_STREAM_END;
    if (!unfinished) inflateReset(&state_);  // Files that were joined follow one another.
    return output.size() - state_.avail_out;
  }

  z_stream state_{};
};

class ZstdFilter final : public Filter {
 public:
  using Filter::Filter;
  ~ZstdFilter() override { ZSTD_freeDStream(state_); }

 private:
  Result<std::size_t> convert(std::span<char>& input, std::span<char> output) override {
    if (input.empty() && !unfinished) return std::size_t{0};
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t code = ZSTD_decompressStream(state_, &to, &from);
    if (ZSTD_isError(code) != 0) {
      return Error{fmt::format("cannot read the zstd data: {}", ZSTD_getErrorName(code))};
    }
    input = input.subspan(from.pos);
    unfinished = code != 0;
    return to.pos;
  }

  ZSTD_DStream* state_ = ZSTD_createDStream();
};

class Utf16Filter final : public Filter {
 public:
  using Filter::Filter;
  ~Utf16Filter() override { iconv_close(state_); }

 private:
  Result<std::size_t> convert(std::span<char>& input, std::span<char> output) override {
    if (input.empty()) return std::size_t{0};
    char* from = input.data();
    char* to = output.data();
    std::size_t left = input.size();
    std::size_t room = output.size();
    const bool stopped = iconv(state_, &from, &left, &to, &room) == static_cast<std::size_t>(-1);
    if (stopped && errno != E2BIG && errno != EINVAL) {
      return Error{"cannot read it as UTF-16: " + last_system_error().message};
    }
    input = input.last(left);
    return output.size() - room;
  }

  iconv_t state_ = iconv_open("UTF-8", "UTF-16");
};

bool is_zstd(std::string_view head) {
  // Parallel compressors begin with a frame that is to be skipped.
  return head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18");
}

}  // namespace

Result<std::unique_ptr<ByteStream>> open_file(const std::string& path) {
  const int descriptor =
      path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return last_system_error();
  return {std::make_unique<FileStream>(descriptor)};
}

Result<std::unique_ptr<ByteStream>> as_text(std::unique_ptr<ByteStream> bytes) {
  Result<std::unique_ptr<PeekedStream>> stream = PeekedStream::create(std::move(bytes));
  TEAMSKILL_TRY(stream);
  if ((*stream)->head.starts_with("\x1F\x8B")) {
    stream = PeekedStream::create(std::make_unique<GzipFilter>(std::move(*stream)));
  } else if (is_zstd((*stream)->head)) {
    stream = PeekedStream::create(std::make_unique<ZstdFilter>(std::move(*stream)));
  }
  TEAMSKILL_TRY(stream);

  std::string& head = (*stream)->head;
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    return {std::make_unique<Utf16Filter>(std::move(*stream))};
  }
  if (head.starts_with(byte_order_mark)) head.erase(0, byte_order_mark.size());
  return {std::move(*stream)};
}

Result<std::string> read_text_file(const std::string& path, std::size_t bytes_max) {
  const auto unreadable = [&](const Error& error) {
    return Error{fmt::format("cannot read {}: {}", path, error.message)};
  };
  Result<std::unique_ptr<ByteStream>> stream = open_file(path);
  if (stream) stream = as_text(std::move(*stream));
  if (!stream) return unreadable(stream.error());
  std::string text;
  for (std::vector<char> piece(std::size_t{1} << 16); text.size() <= bytes_max;) {
    const Result<std::size_t> size = (*stream)->read(piece);
    if (!size) return unreadable(size.error());
    if (*size == 0) return text;
    text.append(piece.data(), *size);
  }
  return Error{fmt::format("{} is over the limit of {} bytes", path, bytes_max)};
}

}  // namespace teamskill
