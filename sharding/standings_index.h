// Keeps a ladder's standings up to date, on a thread of its own.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

#include "sharding/standings.h"

namespace teamskill {

// Up to this many players a reader waits for the index to catch up, which takes no time to speak
// of, and so reads its own writes.
inline constexpr std::size_t prompt_players_max = 10'000;

// `reset` and `add` must come in order of commit. Any thread may call `standings` at any time.
class StandingsIndex {
 public:
  explicit StandingsIndex(std::uint32_t min_matches);
  ~StandingsIndex();

  // Forgets everything, and starts again from `now` if that has a ladder.
  void reset(CommittedLadder now);
  // The matches were rated with Detail::full.
  void add(const MatchList& list, const Rated& rated, CommittedLadder after);

  // The latest standings, with this mode's leaderboard. A mode is indexed from the first time that
  // it is asked for. Null if that, or the start after a `reset`, outlasts `patience`.
  std::shared_ptr<const LadderStandings> standings(LabelNumber mode,
                                                   std::chrono::milliseconds patience);

  std::uint32_t min_matches() const { return min_matches_; }

 private:
  void run();
  bool has_work() const { return latest_.ladder && indexed_ != noted_; }

  const std::uint32_t min_matches_;

  // Two locks, so that a reader of a large pool never waits while a batch is being noted.
  // Take `work_mutex_` first.
  std::mutex work_mutex_;
  std::condition_variable work_changed_;
  CommittedLadder latest_;
  StandingChanges changes_;
  ModeSet modes_;
  std::uint64_t resets_ = 0;
  std::uint64_t noted_ = 0;  // Counts everything that calls for new standings.
  std::uint64_t indexed_ = 0;
  bool hurry_ = false;
  bool stopping_ = false;

  std::mutex published_mutex_;  // To write `published_` takes both locks, and to read it either.
  std::condition_variable published_changed_;
  std::shared_ptr<const LadderStandings> published_;

  std::jthread thread_;
};

}  // namespace teamskill
