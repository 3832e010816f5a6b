#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/model.h"

namespace teamskill {

// One kind of label, numbered from 1 in order of first use.
class LabelSet {
 public:
  // 0 if it has no number.
  LabelNumber find(std::string_view label) const;
  // 0 if the label is empty or the set is full.
  LabelNumber add(std::string_view label);
  const std::string& name(LabelNumber number) const { return names_[number]; }
  // Indexed by number; the first is empty.
  const std::vector<std::string>& names() const { return names_; }
  bool full() const { return names_.size() > label_numbers_max; }

 private:
  std::vector<std::string> names_{""};
};

// The modes, sides and statistics that a ladder has met.
struct Vocabulary {
  LabelSet modes;
  LabelSet sides;
  LabelSet stats;

  // Fills in the numbers of the list's labels, by label index. Returns `known`, or a larger copy if
  // the matches bring new labels: a vocabulary that readers may hold never changes.
  static std::shared_ptr<const Vocabulary> number(std::shared_ptr<const Vocabulary> known,
                                                  const MatchList& list,
                                                  std::vector<LabelNumbers>& numbers);
};

}  // namespace teamskill
