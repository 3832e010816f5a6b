// Values in the journal's encoding within a byte stream, each after its length.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "sharding/bytes.h"
#include "stream/storage/wire.h"

namespace teamskill {

template <typename T>
void put_section(ByteSink& sink, const T& value) {
  TextBuffer bytes;
  WireWriter(bytes).put(value);
  sink.put(std::uint64_t{bytes.size()});
  sink.write(bytes.view().data(), bytes.size());
}

template <typename T>
bool get_section(ByteSource& source, T& value) {
  constexpr std::uint64_t piece_bytes = 1 << 20;  // Memory grows only as fast as bytes arrive.
  std::uint64_t size = 0;
  if (!source.get(size)) return false;
  std::string bytes;
  while (bytes.size() < size) {
    const std::size_t piece = std::min(size - bytes.size(), piece_bytes);
    bytes.resize(bytes.size() + piece);
    if (!source.read(bytes.data() + bytes.size() - piece, piece)) return false;
  }
  WireReader wire(bytes);
  wire.get(value);
  return wire.read_whole();
}

}  // namespace teamskill
