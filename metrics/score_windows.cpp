#include "metrics/score_windows.h"

namespace teamskill {

void ScoreWindows::add(std::span<const Match> matches, std::span<const MatchScore> scores,
                       std::vector<ScoreWindow>& finished) {
  TEAMSKILL_CHECK(matches.size() == scores.size());
  for (std::size_t index = 0; index < matches.size(); ++index) {
    if (open_.empty()) from_seq_ = matches[index].seq;
    to_seq_ = matches[index].seq;
    open_.push_back(scores[index]);
    if (open_.size() == score_window_matches) finished.push_back(close());
  }
}

std::optional<ScoreWindow> ScoreWindows::flush() {
  if (open_.empty()) return std::nullopt;
  return close();
}

ScoreWindow ScoreWindows::close() {
  ScoreWindow window{from_seq_, to_seq_, open_.size(), make_scorecard(open_)};
  open_.clear();
  return window;
}

}  // namespace teamskill
