#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "metrics/scores.h"

namespace teamskill {

inline constexpr std::size_t score_window_matches = 1000;

struct ScoreWindow {
  Seq from_seq = 0;
  Seq to_seq = 0;           // Inclusive.
  std::uint64_t rated = 0;  // Draws too, which the scorecard leaves out.
  Scorecard scorecard;
};

// Cuts one model's scores into windows. Copy it to be able to rewind.
class ScoreWindows {
 public:
  // `scores` runs parallel to `matches`. Appends each window that fills up.
  void add(std::span<const Match> matches, std::span<const MatchScore> scores,
           std::vector<ScoreWindow>& finished);
  // Ends the open window early, for when traffic is slow. Nothing if it is empty.
  std::optional<ScoreWindow> flush();
  bool empty() const { return open_.empty(); }

 private:
  ScoreWindow close();

  std::vector<MatchScore> open_;
  Seq from_seq_ = 0;
  Seq to_seq_ = 0;
};

}  // namespace teamskill
