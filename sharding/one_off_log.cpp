#include "sharding/one_off_log.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace teamskill {
namespace {

constexpr std::uint64_t chunk_words = ChunkLog<std::uint64_t>::chunk_items;
constexpr std::uint64_t index_keys_min = 4096;

std::uint64_t next_chunk(std::uint64_t position) {
  return (position / chunk_words + 1) * chunk_words;
}

// Visits the hashes that a record is indexed under.
template <typename Visit>
void for_each_key(OneOffRecord& record, const Visit& visit) {
  const auto masks = record.masks();
  const bool strangers = record.strangers != 0;
  const std::size_t count = strangers ? leading_subgroups(record.team_size) : masks.size();
  for (std::size_t i = 0; i < count; ++i) {
    const SubgroupKey key{record.members(), masks[i]};
    bool numbered = true;
    key.for_each_place([&](std::size_t place) { numbered &= key.team[place] < anonymous_player; });
    if (strangers ? numbered : record.states()[i].variance >= 0) visit(key.hash());
  }
}

}  // namespace

std::uint32_t OneOffRecord::words_for(std::size_t team_size, std::size_t subgroups) {
  const std::size_t bytes =
      sizeof(OneOffRecord) + team_size * sizeof(PlayerNumber) + subgroups * sizeof(OneOffState);
  return static_cast<std::uint32_t>((bytes + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t));
}

std::optional<SubgroupState> OneOffLog::read(OneOffRecord& record, const SubgroupKey& key) {
  const auto masks = record.masks();
  const auto found = std::ranges::find(masks, key.mask_within(record.members()));
  if (found == masks.end()) return std::nullopt;
  const OneOffState state = record.states()[found - masks.begin()];
  if (state.variance < 0) return std::nullopt;
  return SubgroupState{{state.mean, state.variance}, record.played, 1, state.extra};
}

void OneOffLog::prepare(Stamp stamp, std::uint64_t words, std::uint64_t keys, Workers& workers,
                        Gate::WriteLock& lock) {
  if (epochs_.empty() || epochs_.back().stamp != stamp) {
    head_.stamp = stamp;
    epochs_.push_back(head_);
  }
  // The gap that a record leaves at the end of a chunk is shorter than the record.
  const std::uint64_t end = head_.position + 2 * words;
  const Mark& oldest = retained_.empty() ? tail_ : retained_.front();
  if (log_.lacks_chunk_for(end)) lock.open_during([&] { log_.fetch_spare_chunks(workers); });
  log_.hold(oldest.position, end);
  const std::uint64_t live_keys = head_.keys - oldest.keys + keys;
  if (index_.room_for(live_keys, end)) return;
  RecentIndex other;
  lock.open_during([&] { other = index_from(oldest.position, capacity_for(live_keys), workers); });
  std::swap(index_, other);
  lock.open_during([&] { other = {}; });
}

// Fresh memory is most of what an index costs, so the last step up goes straight to the budget.
std::uint64_t OneOffLog::capacity_for(std::uint64_t keys) const {
  // Once epochs fall off the end the count is steady, and a little slack is enough.
  if (evicted_ > 0) return std::max(index_keys_min, keys + keys / 2);
  const double growth_left = static_cast<double>(budget_) / static_cast<double>(head_.room + 1);
  const double growth = budget_ > 0 && growth_left < 8 ? std::max(1.25 * growth_left, 1.5) : 3;
  return std::max(index_keys_min, static_cast<std::uint64_t>(growth * static_cast<double>(keys)));
}

RecentIndex OneOffLog::index_from(std::uint64_t oldest, std::uint64_t capacity,
                                  Workers& workers) const {
  RecentIndex index;
  index.reset(capacity, oldest);
  index.fetch_memory(workers);

  std::vector<std::pair<std::uint64_t, std::uint64_t>> fetched;
  for (std::uint64_t position = oldest; position < head();) {
    for (fetched.clear(); position < head() && fetched.size() < 256;) {
      position = record_from(position);
      for_each_key(record(position), [&](std::uint64_t hash) {
        index.prefetch(hash);
        fetched.emplace_back(hash, position);
      });
      position += record(position).words;
    }
    for (const auto& [hash, found_at] : fetched) index.insert(hash, found_at);
    give_way();
  }
  return index;
}

std::uint64_t OneOffLog::reserve(std::size_t team_size, std::size_t subgroups, std::size_t keys) {
  const std::uint32_t words = OneOffRecord::words_for(team_size, subgroups);
  std::uint64_t position = head();
  if (position + words > next_chunk(position)) {
    log_[position] = 0;
    position = next_chunk(position);
  }
  head_.position = position + words;
  head_.room += subgroups - 1 + subgroup_room(team_size);
  head_.keys += keys;
  return position;
}

bool OneOffLog::restore(std::span<std::uint64_t> words, Stamp now, Workers& workers,
                        Gate::WriteLock& lock) {
  if (words.size_bytes() < sizeof(OneOffRecord)) return false;
  auto& stored = *reinterpret_cast<OneOffRecord*>(words.data());
  const std::size_t subgroups = stored.masks().size();
  if (subgroups < leading_subgroups(stored.team_size) || stored.team_size < 2 ||
      stored.words != words.size() || stored.stamp < head_.stamp || stored.stamp > now ||
      stored.words != OneOffRecord::words_for(stored.team_size, subgroups)) {
    return false;
  }
  std::size_t keys = 0;
  for_each_key(stored, [&](std::uint64_t hash) {
    index_.prefetch(hash);
    ++keys;
  });
  prepare(stored.stamp, stored.words, keys, workers, lock);
  const std::uint64_t position = reserve(stored.team_size, subgroups, keys);
  std::memcpy(&log_[position], words.data(), words.size_bytes());
  for_each_key(stored, [&](std::uint64_t hash) { index_.insert(hash, position); });
  return true;
}

void OneOffLog::restore_evictions(std::uint64_t evicted, Stamp complete_from) {
  evicted_ = evicted;
  complete_from_ = complete_from;
}

void OneOffLog::evict(std::uint64_t budget, Stamp floor) {
  budget_ = budget;
  while (!epochs_.empty() && (head_.room - tail_.room > budget || epochs_.front().stamp < floor)) {
    retained_.push_back(epochs_.front());
    epochs_.pop_front();
    const Mark& next = epochs_.empty() ? head_ : epochs_.front();
    evicted_ += next.room - tail_.room;
    complete_from_ = next.stamp;
    tail_ = next;
  }
}

void OneOffLog::release_before(std::uint64_t tail) {
  while (!retained_.empty() && retained_.front().position < tail) retained_.pop_front();
  index_.expire_before(tail);
}

std::uint64_t OneOffLog::record_from(std::uint64_t position) const {
  return log_[position] != 0 ? position : next_chunk(position);
}

ShareTotals OneOffLog::totals(std::uint64_t matches) const {
  return {head_.room - tail_.room, evicted_, matches + 1 - complete_from_};
}

}  // namespace teamskill
