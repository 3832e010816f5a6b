#include "stream/formats/match_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/match_content.h"
#include "stream/formats/match_result.h"
#include "stream/formats/reasons.h"
#include "stream/formats/short_text.h"
#include "stream/formats/text_index.h"

namespace teamskill {
namespace {

// A team that weighs less than this has no performance to speak of, and models divide by it.
constexpr double team_weight_min = 1e-6;

// Something to sort by its id. Comparing the first 16 bytes as one number nearly always decides.
struct Entry {
  __uint128_t prefix = 0;
  std::uint32_t index = 0;   // In the draft.
  std::uint32_t listed = 0;  // Of a player, within the team.
};

__uint128_t prefix_of(std::string_view id) {
  return __uint128_t{__builtin_bswap64(first_word(id))} << 64 | __builtin_bswap64(second_word(id));
}

// Writes `entries` to `sorted`. A few are placed by counting those before them, which leaves the
// processor no branch to guess wrong.
template <typename TieBreak>
void sort_entries(std::span<const Entry> entries, Entry* sorted, const TieBreak& comes_first) {
  constexpr std::size_t few_max = 16;
  if (entries.size() <= few_max) {
    unsigned taken = 0;
    for (const Entry& entry : entries) {
      unsigned place = 0;
      for (const Entry& other : entries) place += other.prefix < entry.prefix;
      sorted[place] = entry;
      taken |= 1U << place;
    }
    if (taken + 1 == 1U << entries.size()) return;
  }
  std::sort(sorted, std::ranges::copy(entries, sorted).out, [&](const Entry& a, const Entry& b) {
    return a.prefix != b.prefix ? a.prefix < b.prefix : comes_first(a.index, b.index);
  });
}

// Finds a name that a match holds twice. Slots of earlier matches are stale by their stamp, so
// nothing is cleared between matches.
class RepeatFinder {
 public:
  void begin(std::size_t names) {
    const std::size_t slots = std::bit_ceil(std::max<std::size_t>(4 * names, 512));
    if (slots_.size() < slots) slots_.resize(slots);
    mask_ = slots - 1;
    stamp_ += std::uint64_t{1} << 16;
  }

  // Whether the last of `names` is one that was shown before.
  bool is_repeat(std::span<const PlayerName> names) {
    const PlayerName& name = names.back();
    std::size_t slot = name.hash & mask_;
    for (; slots_[slot] >= stamp_; slot = (slot + 1) & mask_) {
      if (names[slots_[slot] - stamp_].text() == name.text()) return true;
    }
    slots_[slot] = stamp_ + names.size() - 1;
    return false;
  }

 private:
  std::vector<std::uint64_t> slots_;
  std::size_t mask_ = 0;
  std::uint64_t stamp_ = 0;
};

}  // namespace

class MatchBuilder::Work {
 public:
  static Work& of_this_thread() {
    thread_local Work work;
    return work;
  }

  void start(Batch& batch, const InputConfig& config, Results results) {
    TEAMSKILL_CHECK(batch.list.labels.size() == 1);
    batch_ = &batch;
    config_ = &config;
    results_ = results;
    labels_.clear();
  }

  // Adds the draft to the batch.
  Status build(std::size_t event) {
    reason = reason::invalid;
    if (draft.players.size() > match_players_max) {
      return too_large("the match", draft.players.size(), match_players_max, "players");
    }
    if (draft.id.size() > id_bytes_max) return too_long("id", draft.id);
    if (draft.mode.size() > id_bytes_max) return too_long("mode", draft.mode);
    if (draft.flat) TEAMSKILL_TRY(merge_flat_teams(draft));
    TEAMSKILL_TRY(count_teams());
    if (results_ == Results::required) {
      TEAMSKILL_TRY(settle_result(draft, *config_, places_));
    } else {
      places_.assign(draft.teams.size(), 1);
      for (TeamDraft& team : draft.teams) team = {.side = team.side, .rank = 1};
    }
    TEAMSKILL_TRY(gather_players());
    sort_players_and_teams();
    return append(event);
  }

  MatchDraft draft;
  std::string_view reason;  // Why `build` failed.

 private:
  struct Seats {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
  };

  Error too_large(std::string_view what, std::size_t size, std::size_t limit,
                  std::string_view unit) {
    reason = reason::oversized;
    return {fmt::format("{} has {} {}, and the limit is {}", what, size, unit, limit)};
  }

  Error too_long(std::string_view field, std::string_view text) {
    return too_large(field, text.size(), id_bytes_max, "bytes");
  }

  Status count_teams() {
    if (draft.teams.size() < 2) {
      return Error{fmt::format("teams: a match needs at least 2, and this has {}",
                               draft.teams.size())};
    }
    seats_.assign(draft.teams.size(), {});
    for (const PlayerDraft& player : draft.players) ++seats_[player.team].size;
    const std::uint32_t first_size = seats_[0].size;
    std::uint32_t first = 0;
    for (std::size_t i = 0; i < seats_.size(); ++i) {
      const std::uint32_t size = std::exchange(seats_[i], {.first = first, .size = 0}).size;
      first += size;
      if (size == 0) return Error{fmt::format("teams[{}] has no players", i)};
      if (config_->refuse_uneven_teams && size != first_size) {
        return Error{fmt::format("uneven teams are refused: teams[0] has {} and teams[{}] has {}",
                                 first_size, i, size)};
      }
      if (draft.teams[i].side.size() > id_bytes_max) {
        return too_long(fmt::format("teams[{}].side", i), draft.teams[i].side);
      }
    }
    return {};
  }

  // Checks each player, and lays them out team by team.
  Status gather_players() {
    listed_.resize(draft.players.size());
    for (std::uint32_t index = 0; index < draft.players.size(); ++index) {
      PlayerDraft& player = draft.players[index];
      Seats& seats = seats_[player.team];
      const std::uint32_t listed = seats.size++;
      const auto field = [&](std::string_view name) {
        return fmt::format("teams[{}].players[{}].{}", player.team, listed, name);
      };
      if (player.id.empty()) return Error{field("id is missing or empty")};
      if (player.id.size() > id_bytes_max) return too_long(field("id"), player.id);
      if (player.stat_count > 0) TEAMSKILL_TRY(sort_stats(player, field));
      if (player.quit && !has_won(player.team)) player.weight = 1;
      listed_[seats.first + listed] = {prefix_of(player.id), index, listed};
    }
    return {};
  }

  // A shared first place is a draw.
  bool has_won(std::size_t team) const {
    const auto is_first = [](std::uint16_t place) { return place == 1; };
    return is_first(places_[team]) &&
           std::ranges::none_of(std::span(places_).subspan(team + 1), is_first) &&
           std::ranges::none_of(std::span(places_).first(team), is_first);
  }

  std::span<StatDraft> stats_of(const PlayerDraft& player) {
    return std::span(draft.stats).subspan(player.first_stat, player.stat_count);
  }

  template <typename FieldName>
  Status sort_stats(const PlayerDraft& player, const FieldName& field) {
    const std::span<StatDraft> stats = stats_of(player);
    if (stats.size() > player_stats_max) {
      return too_large(field("stats"), stats.size(), player_stats_max, "entries");
    }
    for (const StatDraft& stat : stats) {
      if (stat.name.empty()) return Error{field("stats has an entry with no name")};
      if (stat.name.size() > id_bytes_max) return too_long(field("stats: a name"), stat.name);
    }
    std::ranges::sort(stats, [](const StatDraft& a, const StatDraft& b) {
      const auto initial = [](const StatDraft& stat) { return std::uint8_t(stat.name.front()); };
      return initial(a) != initial(b) ? initial(a) < initial(b) : a.name < b.name;
    });
    const auto twice = std::ranges::adjacent_find(stats, {}, &StatDraft::name);
    if (twice == stats.end()) return {};
    return Error{field("stats has ") + in_quotes(twice->name) + " twice"};
  }

  // Only anonymous players can share an id. All else about them then decides, so that the order
  // still owes nothing to the listing.
  bool player_comes_first(std::uint32_t first, std::uint32_t second) {
    const PlayerDraft& a = draft.players[first];
    const PlayerDraft& b = draft.players[second];
    const auto key = [](const PlayerDraft& p) { return std::tie(p.id, p.weight, p.quit, p.party); };
    if (key(a) != key(b)) return key(a) < key(b);
    return std::ranges::lexicographical_compare(stats_of(a), stats_of(b), std::less<>());
  }

  bool team_comes_first(std::uint32_t first, std::uint32_t second) {
    const auto players_come_first = [&](std::uint32_t a, std::uint32_t b) {
      return std::ranges::lexicographical_compare(
          sorted_players(a), sorted_players(b),
          [&](const Entry& x, const Entry& y) { return player_comes_first(x.index, y.index); });
    };
    if (players_come_first(first, second)) return true;
    if (players_come_first(second, first)) return false;
    const auto key = [](const TeamDraft& team) { return std::tie(team.rank, team.side, team.score); };
    return key(draft.teams[first]) < key(draft.teams[second]);
  }

  std::span<const Entry> sorted_players(std::size_t team) const {
    return std::span(sorted_).subspan(seats_[team].first, seats_[team].size);
  }

  void sort_players_and_teams() {
    sorted_.resize(listed_.size());
    listed_teams_.resize(seats_.size());
    sorted_teams_.resize(seats_.size());
    for (std::uint32_t team = 0; team < seats_.size(); ++team) {
      const auto [first, size] = seats_[team];
      sort_entries(std::span(listed_).subspan(first, size), &sorted_[first],
                   [&](std::uint32_t a, std::uint32_t b) { return player_comes_first(a, b); });
      listed_teams_[team] = {.prefix = sorted_[first].prefix, .index = team};
    }
    sort_entries(listed_teams_, sorted_teams_.data(),
                 [&](std::uint32_t a, std::uint32_t b) { return team_comes_first(a, b); });
  }

  LabelIndex label(std::string_view text) {
    if (text.empty()) return no_label;
    const LabelIndex index = labels_.number(text) + 1;
    if (index == batch_->list.labels.size()) batch_->list.labels.emplace_back(text);
    return index;
  }

  bool is_anonymous(std::string_view id) const {
    return std::ranges::find(config_->anonymous_ids, id) != config_->anonymous_ids.end();
  }

  Status append_team(std::uint32_t index, std::size_t match_first_seat) {
    MatchList& list = batch_->list;
    const TeamDraft& team = draft.teams[index];
    list.teams.push_back({.first_seat = static_cast<std::uint32_t>(list.seats.size()),
                          .size = static_cast<std::uint16_t>(seats_[index].size),
                          .listed = static_cast<std::uint16_t>(index),
                          .side = draft.neutral ? no_label : label(team.side),
                          .rank = team.rank,
                          .score = team.score});
    parties_.clear();
    double heaviest = 0;
    for (const Entry& entry : sorted_players(index)) {
      const PlayerDraft& player = draft.players[entry.index];
      Seat& seat = list.seats.emplace_back();
      seat.listed = static_cast<std::uint16_t>(entry.listed);
      seat.weight = player.weight;
      seat.quit = player.quit;
      seat.first_stat = static_cast<std::uint32_t>(list.stats.size());
      seat.stat_count = static_cast<std::uint16_t>(player.stat_count);
      for (const StatDraft& stat : stats_of(player)) {
        list.stats.push_back({.name = label(stat.name), .value = stat.value});
      }
      if (!player.party.empty()) {
        seat.party = static_cast<std::uint16_t>(parties_.number(player.party) + 1);
      }
      heaviest = std::max(heaviest, player.weight);

      batch_->names.push_back(player_name(player.id));
      if (is_anonymous(player.id)) {
        seat.player = anonymous_player;
      } else if (repeats_.is_repeat(std::span(batch_->names).subspan(match_first_seat))) {
        return Error{fmt::format("player {} is in the match twice", in_quotes(player.id))};
      }
    }
    if (heaviest >= team_weight_min) return {};
    return Error{fmt::format("teams[{}]: every player's weight is 0", index)};
  }

  Status append(std::size_t event) {
    MatchList& list = batch_->list;
    const Match match{.time = draft.time,
                      .first_team = static_cast<std::uint32_t>(list.teams.size()),
                      .first_seat = static_cast<std::uint32_t>(list.seats.size()),
                      .team_count = static_cast<std::uint16_t>(draft.teams.size()),
                      .seat_count = static_cast<std::uint16_t>(draft.players.size()),
                      .mode = label(draft.mode)};
    repeats_.begin(match.seat_count);
    for (const Entry& team : sorted_teams_) {
      if (Status status = append_team(team.index, match.first_seat); !status) {
        list.teams.resize(match.first_team);
        list.seats.resize(match.first_seat);
        batch_->names.resize(match.first_seat);
        return status;
      }
    }
    list.matches.push_back(match);

    MatchKey key = match_key(draft.id);
    if (key.has_id()) key.content = hash_last_match(*batch_, places_);
    batch_->origins.push_back({.id = draft.id,
                               .key = key,
                               .event = static_cast<std::uint32_t>(event),
                               .first_tag = static_cast<std::uint32_t>(batch_->tags.size())});
    for (const std::string_view tag : draft.tags) batch_->tags.push_back(tag);
    return {};
  }

  Batch* batch_ = nullptr;
  const InputConfig* config_ = nullptr;
  Results results_ = Results::required;
  TextIndex labels_;
  TextIndex parties_;
  RepeatFinder repeats_;
  std::vector<std::uint16_t> places_;  // These two are by team, as listed.
  std::vector<Seats> seats_;
  std::vector<Entry> listed_;
  std::vector<Entry> sorted_;
  std::vector<Entry> listed_teams_;
  std::vector<Entry> sorted_teams_;
};

MatchBuilder::MatchBuilder(Batch& batch, const InputConfig& config, Results results)
    : batch_(batch), config_(config), work_(Work::of_this_thread()) {
  work_.start(batch, config, results);
  work_.draft.clear(config);
}

std::string_view MatchBuilder::keep(std::string_view text) {
  if (text.empty()) return {};
  auto* const copy = static_cast<char*>(batch_.text.allocate(text.size(), 1));
  return {copy, text.copy(copy, text.size())};
}

MatchDraft& MatchBuilder::begin() {
  work_.draft.clear(config_);
  return work_.draft;
}

void MatchBuilder::finish(std::size_t event) {
  if (const Status status = work_.build(event); !status) {
    reject(event, work_.reason, status.error().message);
  }
}

void MatchBuilder::reject(std::size_t event, std::string_view reason, std::string message) {
  const std::string_view id = work_.draft.id;
  batch_.rejections.push_back({.event = static_cast<std::uint32_t>(event),
                               .reason = reason,
                               .message = std::move(message),
                               .id = std::string(id.size() <= id_bytes_max ? id : "")});
}

}  // namespace teamskill
