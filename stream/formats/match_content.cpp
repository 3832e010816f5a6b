#include "stream/formats/match_content.h"

#include <bit>
#include <cmath>

#include "stream/formats/short_text.h"

namespace teamskill {
namespace {

// Sums one wide multiplication for each two words, as XXH3 does, with a salt that tells their
// position. A library's hash would need the match copied out as bytes first.
class ContentHash {
 public:
  [[gnu::always_inline]] void add(std::uint64_t first, std::uint64_t second) {
    salt_ += 0x9E37'79B9'7F4A'7C15;
    const auto product = static_cast<__uint128_t>(first ^ salt_) * (second ^ std::rotl(salt_, 29));
    sum_ += static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }

  [[gnu::always_inline]] void add(std::string_view text) {
    salt_ += (text.size() + 1) * 0xC2B2'AE3D'27D4'EB4F;
    for (; text.size() > 16; text.remove_prefix(16)) add(first_word(text), second_word(text));
    if (!text.empty()) add(first_word(text), second_word(text));
  }

  std::uint32_t value() const { return static_cast<std::uint32_t>(sum_ ^ sum_ >> 32); }

 private:
  std::uint64_t salt_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace

std::uint32_t hash_last_match(const Batch& batch, std::span<const std::uint16_t> places) {
  const MatchList& list = batch.list;
  const Match& match = list.matches.back();
  ContentHash hash;
  hash.add(static_cast<std::uint64_t>(match.time), match.team_count);
  hash.add(list.labels[match.mode]);
  for (const Team& team : list.teams_of(match)) {
    const std::uint64_t score = std::isnan(team.score) ? 1 : std::bit_cast<std::uint64_t>(team.score);
    hash.add(score, std::uint64_t{places[team.listed]} << 16 | team.size);
    hash.add(list.labels[team.side]);
    for (std::size_t i = team.first_seat; i < team.first_seat + team.size; ++i) {
      const Seat& seat = list.seats[i];
      hash.add(batch.names[i].text());
      const std::uint64_t extras = std::uint64_t{seat.party} << 32 |
                                   std::uint64_t{seat.stat_count} << 16 | std::uint64_t{seat.quit};
      if (extras == 0 && seat.weight == 1) continue;
      hash.add(std::bit_cast<std::uint64_t>(seat.weight), extras);
      for (const Stat& stat : list.stats_of(seat)) {
        hash.add(list.labels[stat.name]);
        hash.add(std::bit_cast<std::uint32_t>(stat.value), 0);
      }
    }
  }
  return hash.value();
}

}  // namespace teamskill
