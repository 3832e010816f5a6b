// A pool's latest rated matches and rejections, within a budget of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/batch.h"

namespace teamskill {

inline constexpr std::size_t recent_rejections_max = 10'000;

// One match, as one player had it.
struct Appearance {
  Seq seq = 0;
  std::string id;
  TimeMs time = no_time;
  Belief before;
  Belief after;
  double win_probability = 0;
  std::string_view outcome;  // "win", "draw" or "loss": a shared first place is a draw.
};

struct PastRejection {
  std::string id;
  std::string_view reason;
  std::string message;
  Place place;
  TimeMs arrival = no_time;
};

// Any thread may call any method. It keeps nothing for each player, and holds no player's name but
// in a rejection's message: adding a batch only appends, and a player's history is found by a scan.
class RecentMatches {
 public:
  explicit RecentMatches(std::size_t budget_bytes);
  ~RecentMatches();

  // The batch was rated with Detail::full.
  void add(const Batch& batch);
  void forget_matches();
  void forget_rejections();

  // How many matches are held.
  std::uint64_t reach() const;
  // The player's latest matches, newest first.
  std::vector<Appearance> appearances(PlayerNumber player, std::size_t limit) const;
  // Makes an empty batch hold just this match, as BatchRecords wants it. False if it is not held.
  bool restore(Seq seq, const Roster& roster, Batch& batch) const;

  // Newest first.
  std::vector<PastRejection> rejections(std::size_t limit) const;
  std::optional<PastRejection> rejection(std::string_view id) const;

 private:
  struct Chunk;
  Chunk& open_chunk();

  const std::size_t budget_bytes_;
  mutable std::mutex mutex_;
  std::deque<std::unique_ptr<Chunk>> chunks_;  // Oldest first.
  std::uint64_t first_chunk_ = 0;              // How many have been dropped.
  std::size_t closed_bytes_ = 0;               // Of all but the last.
  std::uint64_t matches_ = 0;
  std::deque<PastRejection> rejections_;  // Newest first.
};

}  // namespace teamskill
