// The records of a player and of a subgroup. No writer adds a line end.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ratings/model.h"
#include "sharding/vocabulary.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

class SeatNumbers;

struct PlayerRecordOptions {
  TimeMs at = no_time;     // Ages the skill to this time. By default it is as of the last match.
  std::uint64_t rank = 0;  // Place on a leaderboard, from 1; 0 leaves the field out.
};

// Borrows the model and the vocabulary. One thread at a time may use it.
class PlayerWriter {
 public:
  static constexpr std::string_view csv_header =
      "rank,player,mu,sigma,rating,points,matches,last_played,seq,revision";

  PlayerWriter(const Model& model, const Vocabulary& vocabulary, std::uint64_t revision);

  // `player` heads a whole row, the model's own bytes included.
  void append_json(TextBuffer& out, std::string_view name, const PlayerState& player,
                   const PlayerRecordOptions& options = {});
  void append_csv(TextBuffer& out, std::string_view name, const PlayerState& player,
                  const PlayerRecordOptions& options = {}) const;

 private:
  friend class BatchRecords;

  PlayerWriter() = default;
  void rebind(const Model& model, const Vocabulary& vocabulary, std::uint64_t revision);
  Belief belief_at(const PlayerState& player, TimeMs at) const;
  void append_seat(TextBuffer& out, std::string_view name, const PlayerState& player,
                   const SeatNumbers& numbers, std::size_t seat);
  // `put_value(at, number)` prints one of the player's numbers.
  template <typename PutValue>
  void append_fields(TextBuffer& out, std::string_view name, const PlayerState& player,
                     const PlayerRecordOptions& options, const PutValue& put_value);
  char* put_history(char* at, const PlayerState& player);
  void append_modes(TextBuffer& out, const PlayerState& player, TimeMs at);

  const Model* model_ = nullptr;
  const Vocabulary* vocabulary_ = nullptr;
  std::uint64_t revision_ = 0;
  std::vector<ModeSkill> modes_;

  // The players of a match have the same text from `last_played` to `revision`.
  struct LastMatch {
    TimeMs time = no_time;
    Seq seq = 0;
    std::size_t size = 0;
    std::array<char, 128> text{};
  };
  LastMatch last_match_;
};

// The members as a JSON array, which is also the subgroup's Kafka key. They come sorted by bytes.
void append_subgroup_key(TextBuffer& out, std::span<const std::string_view> members);
void append_subgroup(TextBuffer& out, std::span<const std::string_view> members,
                     const SubgroupState& subgroup, Seq seq, std::uint64_t revision);

}  // namespace teamskill
