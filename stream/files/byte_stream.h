// A file's text, whatever it was packed or encoded in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "ratings/result.h"

namespace teamskill {

class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // Reads at least one byte, or none at the end. `into` must have room for four.
  virtual Result<std::size_t> read(std::span<char> into) = 0;
  // How many bytes of the file itself have been read.
  virtual std::uint64_t position() const = 0;
};

// "-" is standard input.
Result<std::unique_ptr<ByteStream>> open_file(const std::string& path);

// Compressed data may expand to this much, and then to this many times its size.
inline constexpr std::uint64_t expansion_free_bytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t expansion_ratio_max = 200;

// Undoes gzip or zstd, and then UTF-16, each known by its first bytes. Drops a byte-order mark.
Result<std::unique_ptr<ByteStream>> as_text(std::unique_ptr<ByteStream> bytes);

// The whole of a file, through `as_text`. An error names the file.
Result<std::string> read_text_file(const std::string& path, std::size_t bytes_max);

}  // namespace teamskill
