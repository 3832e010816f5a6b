#include "sharding/established_table.h"

#include "ratings/check.h"

namespace teamskill {

EstablishedTable::RowNumber EstablishedTable::allocate(std::size_t members) {
  room_ += subgroup_room(members);
  if (evicted_rows_.empty() ||
      rows_[evicted_rows_.front()].entry.version.stamp >= reusable_below_) {
    TEAMSKILL_CHECK(rows_.size() < absent);
    rows_.grow_to(rows_.size() + 1);
    return static_cast<RowNumber>(rows_.size() - 1);
  }
  const RowNumber row = evicted_rows_.front();
  evicted_rows_.pop_front();
  const std::uint64_t hash = SubgroupKey{this->members(row)}.hash();
  stripes_[hash % stripe_count].index.erase(static_cast<std::uint32_t>(hash), row);
  large_teams_.erase(row);
  rows_[row] = {};
  return row;
}

void EstablishedTable::insert(RowNumber row, std::uint64_t hash, const SubgroupKey& key) {
  Row& added = rows_[row];
  added.entry.size = static_cast<std::uint32_t>(key.size());
  PlayerNumber* member = added.members.data();
  if (added.entry.size > added.members.size()) {
    const std::scoped_lock lock(large_teams_mutex_);
    member = large_teams_.try_emplace(row, added.entry.size).first->second.data();
  }
  key.for_each_place([&](std::size_t place) { *member++ = key.team[place]; });

  Stripe& stripe = stripes_[hash % stripe_count];
  const std::scoped_lock lock(stripe.mutex);
  if (stripe.index.full()) stripe.index.grow();
  stripe.index.insert(static_cast<std::uint32_t>(hash), row);
}

EstablishedTable::UndoNumber EstablishedTable::reserve_undo(std::size_t count) {
  const UndoNumber first = next_undo();
  undo_.resize(undo_.size() + count);
  return first;
}

// Choosing reads every row, so it clears an eighth of the budget at a time.
EstablishedTable::Eviction EstablishedTable::choose_eviction(std::uint64_t budget,
                                                             Stamp now) const {
  Eviction eviction;
  eviction.floor = floor_;
  if (room_ <= budget) return eviction;

  constexpr std::size_t age_classes = 4096;
  const Stamp class_width = (now - floor_) / age_classes + 1;
  std::vector<std::uint64_t> room_by_age(age_classes);
  for (RowNumber row = 0; row < rows_.size(); ++row) {
    const Entry& entry = rows_[row].entry;
    if (entry.version.stamp < floor_) continue;
    room_by_age[(entry.version.stamp - floor_) / class_width] += subgroup_room(entry.size);
  }
  for (std::size_t age = 0; room_ - eviction.room > budget - budget / 8; ++age) {
    eviction.room += room_by_age[age];
    eviction.floor = std::min(eviction.floor + class_width, now + 1);
  }
  for (RowNumber row = 0; row < rows_.size(); ++row) {
    const Stamp stamp = rows_[row].entry.version.stamp;
    if (stamp >= floor_ && stamp < eviction.floor) eviction.rows.push_back(row);
  }
  return eviction;
}

void EstablishedTable::evict(const Eviction& eviction) {
  floor_ = eviction.floor;
  room_ -= eviction.room;
  evicted_ += eviction.room;
  evicted_rows_.insert(evicted_rows_.end(), eviction.rows.begin(), eviction.rows.end());
}

void EstablishedTable::restore_evictions(std::uint64_t evicted, Stamp floor) {
  evicted_ = evicted;
  floor_ = floor;
}

void EstablishedTable::release_before(Stamp floor, UndoNumber undo) {
  reusable_below_ = floor;
  undo_.erase(undo_.begin(), undo_.begin() + (undo - first_undo_));
  first_undo_ = undo;
}

}  // namespace teamskill
