// What rating a MatchList produced. The arrays run parallel to those of the list.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "ratings/model.h"

namespace teamskill {

// The leaderboard's number: a skill that the player is very likely to exceed.
inline double conservative_rating(const Belief& belief) {
  return belief.mean - 3 * std::sqrt(belief.variance);
}

inline std::size_t player_row_bytes(const ModelTraits& traits) {
  return sizeof(PlayerState) + traits.player_extra_bytes;
}

// Copies of whole player rows, the model's own bytes included.
class PlayerRows {
 public:
  // Rows beyond those held before start zeroed; the others keep stale bytes.
  void resize(std::size_t count, std::size_t row_bytes) {
    row_words_ = row_bytes / sizeof(std::uint64_t);
    count_ = count;
    if (words_.size() < count * row_words_) words_.resize(count * row_words_);
  }
  std::size_t size() const { return count_; }
  std::size_t row_bytes() const { return row_words_ * sizeof(std::uint64_t); }

  PlayerState& operator[](std::size_t row) {
    return *reinterpret_cast<PlayerState*>(&words_[row * row_words_]);
  }
  const PlayerState& operator[](std::size_t row) const {
    return *reinterpret_cast<const PlayerState*>(&words_[row * row_words_]);
  }
  void assign(std::size_t row, const PlayerState& from) {
    // Most models have no bytes of their own, and then this needs no call.
    if (row_bytes() == sizeof from) {
      (*this)[row] = from;
    } else {
      std::memcpy(&words_[row * row_words_], &from, row_bytes());
    }
  }

 private:
  std::vector<std::uint64_t> words_;
  std::size_t row_words_ = 0;
  std::size_t count_ = 0;
};

struct Forecasts {
  std::vector<MatchForecast> matches;
  std::vector<TeamForecast> teams;
};

// An established subgroup as one match left it.
struct SubgroupChange {
  std::uint32_t match = 0;
  std::uint32_t team = 0;  // An index into MatchList::teams.
  MemberMask members = 0;
  SubgroupState state;
};

// How much of `Rated` is filled in. Each level costs a little more than the last.
enum class Detail : std::uint8_t { none, forecasts, full };

struct Rated {
  Forecasts forecasts;
  std::vector<Belief> before;  // By seat, aged to the match's time.
  PlayerRows after;            // By seat.
  // To mirror the protected share, remove the `evicted` and then apply `subgroups` in order.
  std::vector<std::vector<PlayerNumber>> evicted;
  std::vector<SubgroupChange> subgroups;
};

}  // namespace teamskill
