#include "stream/formats/string_stops.h"

#include <cstring>

#include "ratings/math/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stream/formats/string_stops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teamskill::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Writes a word for each 64 bytes and then two with every bit set. True if all it saw was ASCII.
bool mark_stops(const std::uint8_t* text, std::size_t size, char* bits) {
  constexpr hn::CappedTag<std::uint8_t, 64> bytes;
  auto seen = hn::Zero(bytes);
  for (std::size_t block = 0; block < size; block += 64, bits += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(bytes)) {
      const auto chars = hn::LoadU(bytes, text + block + lane);
      const auto marks = hn::Or(chars == hn::Set(bytes, '"'), chars == hn::Set(bytes, '\\'));
      std::uint64_t part = 0;
      hn::StoreMaskBits(bytes, hn::Or(marks, chars < hn::Set(bytes, ' ')),
                        reinterpret_cast<std::uint8_t*>(&part));
      word |= part << lane;
      seen = seen | chars;
    }
    std::memcpy(bits, &word, sizeof word);
  }
  std::memset(bits, 0xFF, 2 * sizeof(std::uint64_t));
  return hn::AllTrue(bytes, seen < hn::Set(bytes, 0x80));
}

}  // namespace
}  // namespace teamskill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teamskill {

HWY_EXPORT(mark_stops);

StringStops::StringStops(std::string_view padded, std::vector<char>& memory) {
  const std::size_t room = (padded.size() / 64 + 3) * sizeof(std::uint64_t);
  if (memory.size() < room) memory.resize(room);
  bits_ = memory.data();
  is_surely_ascii_ = HWY_DYNAMIC_DISPATCH(mark_stops)(
      reinterpret_cast<const std::uint8_t*>(padded.data()), padded.size(), memory.data());
}

}  // namespace teamskill
#endif
