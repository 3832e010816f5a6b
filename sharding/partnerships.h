// What is indexed of the established subgroups: the best of each size, and who has played with
// whom.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "ratings/model.h"
#include "sharding/roster.h"

namespace teamskill {

inline constexpr std::size_t best_partnerships_max = 1000;  // Of each size.

struct Partnership {
  std::vector<PlayerNumber> members;  // In order of name.
  SubgroupState state;
  Seq seq = 0;
};

// By size; each list is best first, with equal ratings by the members' names.
using PartnershipLists = std::map<std::size_t, std::vector<Partnership>>;

// Holds every subgroup that ranks above a cut-off, and raises the cut-off to stay small. There are
// millions of subgroups, and nobody pages through them. One thread at a time may use it.
class BestPartnerships {
 public:
  explicit BestPartnerships(std::shared_ptr<const Roster> roster,
                            std::size_t listed = best_partnerships_max);
  ~BestPartnerships();

  void update(std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq);
  void remove(std::span<const PlayerNumber> members);

  // So many have dropped below the cut-off that the lists would be short: start again from all.
  bool is_depleted() const;
  // The same object until something in it changes.
  std::shared_ptr<const PartnershipLists> lists();

 private:
  struct Candidates;
  bool precedes(const Partnership& a, const Partnership& b) const;
  std::vector<Partnership> best(const Candidates& candidates, std::size_t count) const;

  std::shared_ptr<const Roster> roster_;
  std::size_t listed_;
  std::map<std::size_t, std::unique_ptr<Candidates>> by_size_;
  std::shared_ptr<const PartnershipLists> lists_;  // Null when out of date.
};

// Each player's established pairs, by number alone. Any thread may call any method.
class PartnerIndex {
 public:
  // Adding twice, or removing what is absent, does nothing.
  void add(PlayerNumber a, PlayerNumber b);
  void remove(PlayerNumber a, PlayerNumber b);
  std::vector<PlayerNumber> partners(PlayerNumber player) const;

 private:
  // A list for each player would cost a large pool more than the pairs in it do.
  static constexpr std::size_t lists_max = std::size_t{1} << 19;
  using Link = std::pair<PlayerNumber, PlayerNumber>;

  mutable std::mutex mutex_;
  std::vector<std::vector<Link>> lists_;  // Sorted. A player's is number `player % lists_max`.
};

}  // namespace teamskill
