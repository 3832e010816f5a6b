#include "sharding/tag_index.h"

#include <span>

#include "ratings/check.h"

namespace teamskill {

std::uint32_t TagIndex::first_under(std::uint32_t hash) const {
  return find(hash, [](std::uint32_t /*row*/) { return true; });
}

void TagIndex::grow() {
  const std::size_t old_slots = mask_ + 1;
  const Pages old = std::exchange(slots_, Pages(2 * old_slots * sizeof(Slot)));
  mask_ = 2 * old_slots - 1;
  size_ = 0;
  for (const Slot moved : std::span(old.as<Slot>(), old_slots)) {
    if (moved != empty) insert(hash_of(moved), row_of(moved));
  }
}

void TagIndex::erase(std::uint32_t hash, std::uint32_t row) {
  Slot* slots = slots_.as<Slot>();
  std::size_t hole = home(hash);
  for (; slots[hole] != pack(hash, row); hole = next(hole)) TEAMSKILL_CHECK(slots[hole] != empty);
  // A later slot moves into the hole unless that would put it before its home.
  for (std::size_t at = next(hole); slots[at] != empty; at = next(at)) {
    if (((at - home(hash_of(slots[at]))) & mask_) >= ((at - hole) & mask_)) {
      slots[hole] = slots[at];
      hole = at;
    }
  }
  slots[hole] = empty;
  --size_;
}

}  // namespace teamskill
