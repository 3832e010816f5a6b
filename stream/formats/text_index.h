#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "sharding/short_text.h"

namespace teamskill {

// Numbers borrowed texts from 0, in order of first appearance. There are usually a handful, which
// a scan finds soonest; the hash table is for the input that has thousands.
class TextIndex {
 public:
  std::uint32_t number(std::string_view text) {
    for (std::size_t i = 0; i < few_.size(); ++i) {
      if (same_text(few_[i], text)) return static_cast<std::uint32_t>(i);
    }
    const auto next = static_cast<std::uint32_t>(few_.size() + rest_.size());
    if (few_.size() == few_max) return rest_.try_emplace(text, next).first->second;
    few_.push_back(text);
    return next;
  }

  void clear() {
    few_.clear();
    if (!rest_.empty()) rest_ = {};
  }

 private:
  static constexpr std::size_t few_max = 16;

  std::vector<std::string_view> few_;
  boost::unordered_flat_map<std::string_view, std::uint32_t, std::hash<std::string_view>> rest_;
};

}  // namespace teamskill
