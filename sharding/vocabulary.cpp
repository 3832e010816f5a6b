#include "sharding/vocabulary.h"

#include <algorithm>

namespace teamskill {
namespace {

// Visits each use of a label, in match order, with the set it belongs to and its number's field.
template <typename Visit>
void for_each_use(const MatchList& list, const Visit& visit) {
  for (const Match& match : list.matches) {
    visit(match.mode, &Vocabulary::modes, &LabelNumbers::mode);
    for (const Team& team : list.teams_of(match)) {
      visit(team.side, &Vocabulary::sides, &LabelNumbers::side);
    }
    if (list.stats.empty()) continue;
    for (const Seat& seat : list.seats_of(match)) {
      for (const Stat& stat : list.stats_of(seat)) {
        visit(stat.name, &Vocabulary::stats, &LabelNumbers::stat);
      }
    }
  }
}

}  // namespace

LabelNumber LabelSet::find(std::string_view label) const {
  const auto found = std::ranges::find(names_, label);
  return found == names_.end() ? 0 : static_cast<LabelNumber>(found - names_.begin());
}

LabelNumber LabelSet::add(std::string_view label) {
  if (const LabelNumber known = find(label); known != 0 || label.empty() || full()) return known;
  names_.emplace_back(label);
  return static_cast<LabelNumber>(names_.size() - 1);
}

std::shared_ptr<const Vocabulary> Vocabulary::number(std::shared_ptr<const Vocabulary> known,
                                                     const MatchList& list,
                                                     std::vector<LabelNumbers>& numbers) {
  numbers.clear();
  for (const std::string& label : list.labels) {
    numbers.push_back(
        {known->modes.find(label), known->sides.find(label), known->stats.find(label)});
  }
  if (list.labels.size() == 1) return known;
  std::shared_ptr<Vocabulary> extended;
  for_each_use(list, [&](LabelIndex label, auto set, auto number) {
    if (label == no_label || numbers[label].*number != 0 || ((*known).*set).full()) return;
    if (!extended) known = extended = std::make_shared<Vocabulary>(*known);
    numbers[label].*number = ((*extended).*set).add(list.labels[label]);
  });
  return known;
}

}  // namespace teamskill
