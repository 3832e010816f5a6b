// A long stream of bytes as compressed, versioned chunks. Each checksum is seeded with the one
// before, so a chunk that is damaged, missing, out of order or from another stream is caught before
// any of its bytes is handed out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sharding/bytes.h"
#include "stream/storage/checkpoint_store.h"

namespace teamskill {

class ChunkSink final : public ByteSink {
 public:
  explicit ChunkSink(ChunkWriter& writer) : writer_(writer) {}

  void write(const void* data, std::size_t size) override;
  // Ends the stream and finishes the writer, or returns the first fault there was.
  Attempt<> finish();

 private:
  void send(bool last);

  ChunkWriter& writer_;
  std::string plain_;
  std::string chunk_;
  std::uint64_t checksum_ = 0;
  std::optional<Fault> fault_;
};

class ChunkSource final : public ByteSource {
 public:
  // Fails once the stream has unpacked to more than `bytes_max`.
  explicit ChunkSource(ChunkReader& reader, std::uint64_t bytes_max = UINT64_MAX)
      : reader_(reader), bytes_left_(bytes_max) {}

  bool read(void* data, std::size_t size) override;
  [[nodiscard]] bool read_rest(std::string& out);
  // Why reading failed, if the chunks were to blame; otherwise a lasting fault that says `cause`.
  Fault fault_or(std::string cause) const;

 private:
  Attempt<> refill();

  ChunkReader& reader_;
  std::uint64_t bytes_left_;
  std::string plain_;
  std::string_view rest_;
  std::uint64_t checksum_ = 0;
  bool ended_ = false;
  std::optional<Fault> fault_;
};

// Finishes the writer only if every chunk is sound.
Attempt<> copy_chunks(ChunkReader& reader, ChunkWriter& writer);

}  // namespace teamskill
