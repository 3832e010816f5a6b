#include "stream/storage/checksum.h"

#include <xxhash.h>

namespace teamskill {

std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace teamskill
