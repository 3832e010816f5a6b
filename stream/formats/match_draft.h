// A match as an event or a row tells it: in its own order, and not yet checked as a whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "sharding/short_text.h"
#include "stream/formats/input_config.h"
#include "stream/formats/words.h"

namespace teamskill {

inline constexpr std::size_t player_stats_max = 256;

// What one value of an event, or one cell of a row, can be.
enum class Field : std::uint8_t {
  id,
  time,
  mode,
  tag,
  winner,   // Names the team that won, or is a word for a draw.
  result,   // The outcome for the first of two teams, or else as `winner`.
  scores,   // Of two teams, as in "3-1".
  draw,     // If true, every team ties.
  neutral,  // If true, no team has a side.
  team,     // What `winner` calls a team, and what groups a flat roster.
  side,
  rank,
  outcome,
  score,
  player,
  weight,
  quit,
  party,
  stat,
  // These hold other values, and so are the format's to take apart.
  teams,
  players,
  stats,
};

struct StatDraft {
  std::string_view name;
  float value = 0;

  auto operator<=>(const StatDraft&) const = default;
};

struct PlayerDraft {
  std::string_view id;
  std::string_view party;
  double weight = 1;
  std::uint32_t team = 0;
  std::uint32_t first_stat = 0;
  std::uint32_t stat_count = 0;
  bool quit = false;
};

struct TeamDraft {
  std::string_view name{};
  std::string_view alias{};  // A second name that `winner` may use.
  std::string_view side{};
  double rank = no_score;
  double score = no_score;
  Outcome outcome = Outcome::none;
};

// Where a value goes. Fields of a player go to the last one added.
struct Target {
  Field field = Field::id;
  std::size_t team = 0;
  std::string_view name{};  // Of a tag or statistic.
};

struct Spelling {
  const InputConfig& config;
  NumberStyle numbers;
  DateOrder date_order = DateOrder::unknown;
};

// Its views must last as long as the batch. An empty one is an absent value.
struct MatchDraft {
  void clear(const InputConfig& config) {
    id = {};
    mode = {};
    winner = {};
    time = no_time;
    drawn = neutral = has_extras = flat = false;
    teams.clear();
    players.clear();
    stats.clear();
    if (!tags.empty() || !config.tags.empty()) tags.assign(config.tags.size(), {});
  }

  // In a flat draft the player brings a new team, and `team` is ignored.
  [[gnu::always_inline]] void add_player(std::size_t team, std::string_view player_id = {}) {
    if (flat) {
      team = teams.size();
      teams.emplace_back();
    }
    PlayerDraft& player = players.emplace_back();
    store(player.id, player_id);
    player.team = static_cast<std::uint32_t>(team);
    player.first_stat = static_cast<std::uint32_t>(stats.size());
  }

  // The last player, to be given more than an id.
  PlayerDraft& extras() {
    has_extras = true;
    return players.back();
  }

  // These read one value. If it will not do, they return what it should have been, such as "a
  // number".
  [[nodiscard, gnu::always_inline]] const char* set(const Target& target, std::string_view text,
                                                    const Spelling& spelling) {
    if (target.field == Field::rank && text.size() == 1 && is_digit(text[0])) {
      teams[target.team].rank = text[0] - '0';
      return nullptr;
    }
    return set_any(target, text, spelling);
  }
  [[nodiscard]] const char* set_any(const Target& target, std::string_view text,
                                    const Spelling& spelling);
  [[nodiscard]] const char* set_epoch(std::string_view text);

  std::string_view id;
  TimeMs time = no_time;
  std::string_view mode;
  std::string_view winner;
  bool drawn = false;
  bool neutral = false;
  bool has_extras = false;  // Some player has more than an id.
  bool flat = false;        // Each player came with a team of their own, to be merged by name.
  std::vector<TeamDraft> teams;
  std::vector<PlayerDraft> players;
  std::vector<StatDraft> stats;
  std::vector<std::string_view> tags;  // By InputConfig::tags.
};

}  // namespace teamskill
