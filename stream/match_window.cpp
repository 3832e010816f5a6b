#include "stream/match_window.h"

#include <algorithm>
#include <tuple>

namespace teamskill {
namespace {

constexpr std::uint64_t index_keys_min = 4096;
constexpr Seq group_keys = 256;

bool id_before(const MatchKey& a, const MatchKey& b) {
  return std::tie(a.id_low, a.id_high) < std::tie(b.id_low, b.id_high);
}

}  // namespace

bool WindowKeys::is_void(const MatchKey& id) const {
  return std::ranges::binary_search(*void_ids, id, id_before);
}

void WindowKeys::save(ByteSink& sink) const {
  sink.put(begin);
  sink.put(end);
  for (Seq seq = begin; seq < end; ++seq) sink.put(by_seq[seq]);
  sink.put(static_cast<std::uint64_t>(void_ids->size()));
  for (const MatchKey& id : *void_ids) sink.put(id);
}

void MatchWindow::slide_to(Seq end) {
  keys_.end = end;
  keys_.begin = std::max(keys_.begin, end - std::min(end, size_));
  keys_.by_seq.hold(keys_.begin, end);
  index_.expire_before(keys_.begin);
}

void MatchWindow::reset_index(std::uint64_t keys) {
  // Clearing fresh memory is most of the cost. A guess may be short, so it gets some slack.
  const std::uint64_t wanted =
      expected_ > 0 ? std::max(expected_ + expected_ / 16, 2 * keys) : 4 * keys;
  // An index that only has to last to the end of a file is crowded only briefly.
  const bool is_last = expected_ > 0 && wanted < size_;
  index_.reset(std::min(size_, std::max(index_keys_min, wanted)), keys_.begin, is_last ? 75 : 50);
}

void MatchWindow::fill_index() {
  for (Seq first = keys_.begin; first < keys_.end; first += group_keys) {
    const Seq end = std::min(keys_.end, first + group_keys);
    for (Seq seq = first; seq < end; ++seq) prefetch(keys_.by_seq[seq]);
    for (Seq seq = first; seq < end; ++seq) {
      if (keys_.by_seq[seq].has_id()) index_.insert(keys_.by_seq[seq].id_low, seq);
    }
  }
}

void MatchWindow::make_room(std::uint64_t count, Workers& workers) {
  if (size_ == 0) return;
  if (keys_.by_seq.lacks_chunk_for(keys_.end + count)) keys_.by_seq.fetch_spare_chunks(workers);
  const std::uint64_t keys = std::min(size_, keys_.end - keys_.begin + count);
  if (index_.room_for(keys, keys_.end + count)) return;
  reset_index(keys);
  index_.fetch_memory(workers);
  fill_index();
}

void MatchWindow::add(Seq seq, const MatchKey& key) {
  slide_to(seq + 1);
  if (!key.has_id() || size_ == 0) return;
  if (!index_.room_for(keys_.end - keys_.begin, keys_.end)) {
    reset_index(keys_.end - keys_.begin);
    fill_index();
  }
  keys_.by_seq[seq] = key;
  index_.insert(key.id_low, seq);
}

void MatchWindow::resize(std::uint64_t size) {
  size_ = size;
  slide_to(keys_.end);
}

void MatchWindow::remember_void(std::span<const MatchKey> ids) {
  auto all = std::make_shared<std::vector<MatchKey>>(*keys_.void_ids);
  for (const MatchKey& id : ids) {
    if (id.has_id()) all->push_back({id.id_low, id.id_high, 0});
  }
  std::ranges::sort(*all, id_before);
  all->erase(std::ranges::unique(*all, &MatchKey::same_id).begin(), all->end());
  keys_.void_ids = std::move(all);
}

bool MatchWindow::load(ByteSource& source, Seq last_seq) {
  Seq end = 0;
  if (!source.get(keys_.begin) || !source.get(end)) return false;
  if (keys_.begin == 0 || keys_.begin > end || end > last_seq + 1) return false;
  for (Seq seq = keys_.begin; seq < end; ++seq) {
    keys_.by_seq.hold(keys_.begin, seq + 1);
    if (!source.get(keys_.by_seq[seq])) return false;
  }
  slide_to(end);
  reset_index(keys_.end - keys_.begin);
  fill_index();

  std::uint64_t count = 0;
  if (!source.get(count)) return false;
  std::vector<MatchKey> void_ids;
  while (void_ids.size() < count) {
    if (!source.get(void_ids.emplace_back())) return false;
  }
  remember_void(void_ids);
  return true;
}

}  // namespace teamskill
