#include "sharding/partnerships.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "ratings/rated.h"

namespace teamskill {
namespace {

std::string_view key_of(std::span<const PlayerNumber> members) {
  return {reinterpret_cast<const char*>(members.data()), members.size_bytes()};
}

struct KeyHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the library's name.
};

}  // namespace

struct BestPartnerships::Candidates {
  boost::unordered_flat_map<std::string, Partnership, KeyHash, std::equal_to<>> held;
  std::optional<Partnership> cut_off;  // The last that is still held; none until some were dropped.
};

BestPartnerships::BestPartnerships(std::shared_ptr<const Roster> roster, std::size_t listed)
    : roster_(std::move(roster)), listed_(listed) {}

BestPartnerships::~BestPartnerships() = default;

void BestPartnerships::update(std::span<const PlayerNumber> members, const SubgroupState& state,
                              Seq seq) {
  std::unique_ptr<Candidates>& candidates = by_size_[members.size()];
  if (!candidates) candidates = std::make_unique<Candidates>();
  const std::optional<Partnership>& cut_off = candidates->cut_off;
  // Nearly all leave here, before anything is allocated.
  if (cut_off && conservative_rating(state.belief) < conservative_rating(cut_off->state.belief)) {
    return remove(members);
  }
  Partnership partnership{{members.begin(), members.end()}, state, seq};
  if (cut_off && precedes(*cut_off, partnership)) return remove(members);

  candidates->held[std::string(key_of(members))] = std::move(partnership);
  lists_.reset();
  if (candidates->held.size() < 4 * listed_) return;
  const std::vector<Partnership> kept = best(*candidates, 3 * listed_);
  candidates->cut_off = kept.back();
  candidates->held.clear();
  for (const Partnership& one : kept) candidates->held.emplace(key_of(one.members), one);
}

void BestPartnerships::remove(std::span<const PlayerNumber> members) {
  const auto candidates = by_size_.find(members.size());
  if (candidates == by_size_.end()) return;
  if (candidates->second->held.erase(key_of(members)) > 0) lists_.reset();
}

bool BestPartnerships::is_depleted() const {
  return std::ranges::any_of(by_size_, [&](const auto& entry) {
    return entry.second->cut_off && entry.second->held.size() < listed_;
  });
}

std::shared_ptr<const PartnershipLists> BestPartnerships::lists() {
  if (!lists_) {
    PartnershipLists lists;
    for (const auto& [size, candidates] : by_size_) lists[size] = best(*candidates, listed_);
    lists_ = std::make_shared<const PartnershipLists>(std::move(lists));
  }
  return lists_;
}

bool BestPartnerships::precedes(const Partnership& a, const Partnership& b) const {
  const double rating_a = conservative_rating(a.state.belief);
  const double rating_b = conservative_rating(b.state.belief);
  if (rating_a != rating_b) return rating_a > rating_b;
  const auto [member_a, member_b] = std::ranges::mismatch(a.members, b.members);
  return member_a != a.members.end() && roster_->name(*member_a) < roster_->name(*member_b);
}

std::vector<Partnership> BestPartnerships::best(const Candidates& candidates,
                                                std::size_t count) const {
  std::vector<const Partnership*> order;
  order.reserve(candidates.held.size());
  for (const auto& [key, partnership] : candidates.held) order.push_back(&partnership);
  std::ranges::sort(order, [&](const auto* a, const auto* b) { return precedes(*a, *b); });
  std::vector<Partnership> chosen(std::min(count, order.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = *order[i];
  return chosen;
}

void PartnerIndex::add(PlayerNumber a, PlayerNumber b) {
  const std::scoped_lock lock(mutex_);
  for (const Link& link : {Link{a, b}, Link{b, a}}) {
    const std::size_t number = link.first % lists_max;
    if (lists_.size() <= number) lists_.resize(number + 1);
    std::vector<Link>& list = lists_[number];
    const auto place = std::ranges::lower_bound(list, link);
    if (place == list.end() || *place != link) list.insert(place, link);
  }
}

void PartnerIndex::remove(PlayerNumber a, PlayerNumber b) {
  const std::scoped_lock lock(mutex_);
  for (const Link& link : {Link{a, b}, Link{b, a}}) {
    if (lists_.size() <= link.first % lists_max) continue;
    std::vector<Link>& list = lists_[link.first % lists_max];
    const auto place = std::ranges::lower_bound(list, link);
    if (place != list.end() && *place == link) list.erase(place);
  }
}

std::vector<PlayerNumber> PartnerIndex::partners(PlayerNumber player) const {
  const std::scoped_lock lock(mutex_);
  std::vector<PlayerNumber> partners;
  if (lists_.size() <= player % lists_max) return partners;
  const auto links = std::ranges::equal_range(lists_[player % lists_max], player, {}, &Link::first);
  partners.reserve(links.size());
  for (const Link& link : links) partners.push_back(link.second);
  return partners;
}

}  // namespace teamskill
