#include "stream/batch.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace teamskill {

MatchKey match_key(std::string_view id) noexcept {
  if (id.empty()) return {};
  const XXH128_hash_t hash = XXH3_128bits(id.data(), id.size());
  return {hash.low64, static_cast<std::uint32_t>(hash.high64) | 1U, 0};
}

void Batch::clear() {
  events.clear();
  events_padded = false;
  list.clear();
  names.clear();
  origins.clear();
  tags.clear();
  rejections.clear();
  text.release();
  journalled = false;
  duplicates.clear();
  vocabulary.reset();
  after.reset();
}

}  // namespace teamskill
