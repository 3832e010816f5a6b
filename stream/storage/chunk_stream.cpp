#include "stream/storage/chunk_stream.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "sharding/turns.h"
#include "stream/storage/checksum.h"

namespace teamskill {
namespace {

constexpr std::uint32_t chunk_version = 1;
constexpr std::size_t plain_bytes_max = 768 << 10;
// Small enough to stay in cache, and to be packed in about one turn on a core.
constexpr std::size_t plain_bytes_written = 128 << 10;
// Ratings hardly compress. This level squeezes out the zeros at nearly the speed of a copy.
constexpr int compression_level = -5;

struct ChunkHeader {
  std::uint64_t checksum = 0;  // Of all that follows it.
  std::uint32_t version = chunk_version;
  std::uint32_t last = 0;
};

static_assert(sizeof(ChunkHeader) + ZSTD_COMPRESSBOUND(plain_bytes_max) <= stored_record_bytes_max);

// Moves `checksum` on, and says whether the chunk is the last.
Attempt<std::string_view> next_chunk(ChunkReader& reader, std::uint64_t& checksum, bool& last) {
  const auto next = reader.next();
  TEAMSKILL_TRY(next);
  const std::string_view chunk = next->value_or("");
  ChunkHeader header;
  if (chunk.size() < sizeof header) return lasting_fault("it is cut short");
  std::memcpy(&header, chunk.data(), sizeof header);
  checksum = checksum_of(chunk.substr(sizeof checksum), checksum);
  if (header.checksum != checksum) return lasting_fault("a checksum does not match");
  if (header.version != chunk_version) {
    return lasting_fault(
        fmt::format("it has format {}, which needs a newer teamskill", header.version));
  }
  last = header.last != 0;
  return chunk;
}

}  // namespace

void ChunkSink::write(const void* data, std::size_t size) {
  std::string_view bytes(static_cast<const char*>(data), size);
  while (!bytes.empty() && !fault_) {
    if (plain_.size() == plain_bytes_written) send(false);
    const std::string_view piece = bytes.substr(0, plain_bytes_written - plain_.size());
    plain_ += piece;
    bytes.remove_prefix(piece.size());
  }
}

void ChunkSink::send(bool last) {
  const ChunkHeader header{.last = last ? 1U : 0U};
  const std::size_t room = ZSTD_compressBound(plain_.size());
  chunk_.resize(sizeof header + room);
  std::memcpy(chunk_.data(), &header, sizeof header);
  const std::size_t size = ZSTD_compress(chunk_.data() + sizeof header, room, plain_.data(),
                                         plain_.size(), compression_level);
  TEAMSKILL_CHECK(ZSTD_isError(size) == 0);
  const std::string_view chunk(chunk_.data(), sizeof header + size);
  checksum_ = checksum_of(chunk.substr(sizeof checksum_), checksum_);
  std::memcpy(chunk_.data(), &checksum_, sizeof checksum_);
  plain_.clear();
  give_way();
  if (const auto added = writer_.add(chunk); !added) fault_ = added.error();
  give_way();
}

Attempt<> ChunkSink::finish() {
  if (!fault_) send(true);
  if (fault_) return *fault_;
  return writer_.finish();
}

bool ChunkSource::read(void* data, std::size_t size) {
  auto* at = static_cast<char*>(data);
  while (size > 0 && !fault_) {
    const std::size_t count = rest_.copy(at, size);
    rest_.remove_prefix(count);
    at += count;
    size -= count;
    if (size == 0) break;
    if (const auto filled = refill(); !filled) fault_ = filled.error();
  }
  return !fault_;
}

bool ChunkSource::read_rest(std::string& out) {
  out += std::exchange(rest_, {});
  while (!ended_ && !fault_) {
    if (const auto filled = refill(); !filled) fault_ = filled.error();
    out += std::exchange(rest_, {});
  }
  return !fault_;
}

Attempt<> ChunkSource::refill() {
  if (ended_) return lasting_fault("it holds less than it should");
  const auto chunk = next_chunk(reader_, checksum_, ended_);
  TEAMSKILL_TRY(chunk);
  const std::string_view packed = chunk->substr(sizeof(ChunkHeader));
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  plain_.resize(std::min<std::uint64_t>(size, plain_bytes_max));
  if (size > plain_bytes_max ||
      ZSTD_decompress(plain_.data(), plain_.size(), packed.data(), packed.size()) != size) {
    return lasting_fault("a chunk does not decompress");
  }
  if (size > bytes_left_) return lasting_fault("it unpacks to more than any real state would");
  bytes_left_ -= size;
  rest_ = plain_;
  return done;
}

Fault ChunkSource::fault_or(std::string cause) const {
  return fault_ ? *fault_ : lasting_fault(std::move(cause));
}

Attempt<> copy_chunks(ChunkReader& reader, ChunkWriter& writer) {
  std::uint64_t checksum = 0;
  for (bool last = false; !last;) {
    const auto chunk = next_chunk(reader, checksum, last);
    TEAMSKILL_TRY(chunk);
    TEAMSKILL_TRY(writer.add(*chunk));
  }
  return writer.finish();
}

}  // namespace teamskill
