#include "stream/formats/match_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "ratings/result.h"
#include "sharding/name_hash.h"
#include "stream/formats/canonical_order.h"
#include "stream/formats/match_content.h"
#include "stream/formats/match_result.h"
#include "stream/formats/reasons.h"
#include "stream/formats/text_index.h"

namespace teamskill {
namespace {

// A team that weighs less than this has no performance to speak of, and models divide by it.
constexpr double team_weight_min = 1e-6;

// Marked cold, so that the checks which call it stay small and quick.
template <typename... Values>
[[gnu::cold, gnu::noinline]] Error fault(fmt::format_string<const Values&...> format,
                                         const Values&... values) {
  return {fmt::format(format, values...)};
}

// Clears nearly every small match of holding one player twice, and never wrongly. A hash marks its
// place with the match's number, so nothing needs wiping between matches.
class RepeatFilter {
 public:
  bool suspects(std::span<const PlayerName> names) {
    const std::uint16_t match = ++match_;
    bool marked = false;
    for (const PlayerName& name : names) {
      marked |= std::exchange(marks_[name.hash % marks_.size()], match) == match;
    }
    return marked;
  }

 private:
  std::array<std::uint16_t, 2048> marks_{};
  std::uint16_t match_ = 0;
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
    order_.group(draft);
    TEAMSKILL_TRY(check_teams());
    if (results_ == Results::required) {
      TEAMSKILL_TRY(settle_result(draft, *config_, places_));
    } else {
      places_.assign(draft.teams.size(), 1);
      for (TeamDraft& team : draft.teams) team = {.side = team.side, .rank = 1};
    }
    if (draft.has_extras) TEAMSKILL_TRY(settle_extras());
    order_.sort(draft);
    return append(event);
  }

  MatchDraft draft;
  std::string_view reason;  // Why `build` failed.

 private:
  [[gnu::cold, gnu::noinline]] Error too_large(std::string_view what, std::size_t size,
                                               std::size_t limit, std::string_view unit) {
    reason = reason::oversized;
    return fault("{} has {} {}, and the limit is {}", what, size, unit, limit);
  }

  Error too_long(std::string_view field, std::string_view text) {
    return too_large(field, text.size(), id_bytes_max, "bytes");
  }

  Status check_teams() {
    if (draft.teams.size() < 2) {
      return fault("teams: a match needs at least 2, and this has {}", draft.teams.size());
    }
    for (std::size_t i = 0; i < draft.teams.size(); ++i) {
      if (order_.team_size(i) == 0) return fault("teams[{}] has no players", i);
      if (config_->refuse_uneven_teams && order_.team_size(i) != order_.team_size(0)) {
        return fault("uneven teams are refused: teams[0] has {} and teams[{}] has {}",
                     order_.team_size(0), i, order_.team_size(i));
      }
      if (draft.teams[i].side.size() > id_bytes_max) {
        return too_long("a team's side", draft.teams[i].side);
      }
    }
    return {};
  }

  std::string field(const PlayerDraft& player, std::string_view name) const {
    const auto listed = &player - &draft.players[order_.first_player(player.team)];
    return fmt::format("teams[{}].players[{}].{}", player.team, listed, name);
  }

  [[gnu::cold, gnu::noinline]] Error bad_id(const PlayerDraft& player) {
    if (player.id.empty()) return {field(player, "id is missing or empty")};
    return too_long(field(player, "id"), player.id);
  }

  [[gnu::noinline]] Status settle_extras() {
    for (std::size_t team = 0; team < draft.teams.size(); ++team) {
      double heaviest = 0;
      for (PlayerDraft& player :
           std::span(draft.players).subspan(order_.first_player(team), order_.team_size(team))) {
        if (player.quit && !has_won(team)) player.weight = 1;
        heaviest = std::max(heaviest, player.weight);
        if (player.stat_count > 0) TEAMSKILL_TRY(sort_stats(player));
      }
      if (heaviest < team_weight_min) return fault("teams[{}]: every player's weight is 0", team);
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

  Status sort_stats(const PlayerDraft& player) {
    const std::span<StatDraft> stats = stats_of(player);
    if (stats.size() > player_stats_max) {
      return too_large(field(player, "stats"), stats.size(), player_stats_max, "entries");
    }
    for (const StatDraft& stat : stats) {
      if (stat.name.empty()) return Error{field(player, "stats has an entry with no name")};
      if (stat.name.size() > id_bytes_max)
        return too_long(field(player, "stats: a name"), stat.name);
    }
    std::ranges::sort(stats, [](const StatDraft& a, const StatDraft& b) {
      const auto initial = [](const StatDraft& stat) { return std::uint8_t(stat.name.front()); };
      return initial(a) != initial(b) ? initial(a) < initial(b) : a.name < b.name;
    });
    const auto twice = std::ranges::adjacent_find(stats, {}, &StatDraft::name);
    if (twice == stats.end()) return {};
    return Error{field(player, "stats has ") + in_quotes(twice->name) + " twice"};
  }

  [[gnu::always_inline]] LabelIndex label(const std::string_view& text) {
    return text.empty() ? no_label : named_label(text);
  }

  [[gnu::noinline]] LabelIndex named_label(std::string_view text) {
    const LabelIndex index = labels_.number(text) + 1;
    if (index == batch_->list.labels.size()) batch_->list.labels.emplace_back(text);
    return index;
  }

  // What most players lack, for the team that was appended last.
  [[gnu::noinline]] void append_extras(std::uint32_t team, Seat* seat) {
    std::vector<Stat>& stats = batch_->list.stats;
    const std::vector<std::string>& anonymous = config_->anonymous_ids;
    parties_.clear();
    for (const Seat* const end = seat + order_.team_size(team); seat != end; ++seat) {
      const PlayerDraft& player = draft.players[order_.first_player(team) + seat->listed];
      if (std::ranges::find(anonymous, player.id) != anonymous.end())
        seat->player = anonymous_player;
      if (player.weight == 1 && !player.quit && player.party.empty() && player.stat_count == 0)
        continue;
      seat->weight = player.weight;
      seat->quit = player.quit;
      seat->party =
          static_cast<std::uint16_t>(player.party.empty() ? 0 : parties_.number(player.party) + 1);
      seat->first_stat = static_cast<std::uint32_t>(stats.size());
      seat->stat_count = static_cast<std::uint16_t>(player.stat_count);
      content_.add(std::bit_cast<std::uint64_t>(player.weight),
                   static_cast<std::uint64_t>(end - seat) << 48 | std::uint64_t{seat->party} << 32 |
                       std::uint64_t{seat->stat_count} << 16 | std::uint64_t{player.quit});
      for (const StatDraft& stat : stats_of(player)) {
        const LabelIndex name = named_label(stat.name);
        stats.push_back({.name = name, .value = stat.value});
        content_.add(stat.name);
        content_.add(std::bit_cast<std::uint32_t>(stat.value), 0);
      }
    }
  }

  // Here and below, rows are filled where they lie: one built aside is slow to copy in.
  void append_team(std::uint32_t index, std::size_t first_seat) {
    const TeamDraft& drafted = draft.teams[index];
    Team& team = batch_->list.teams.emplace_back();
    team.first_seat = static_cast<std::uint32_t>(first_seat);
    team.size = static_cast<std::uint16_t>(order_.team_size(index));
    team.listed = static_cast<std::uint16_t>(index);
    team.rank = drafted.rank;
    team.score = drafted.score;
    // The place stands for the rank, whose gaps mean nothing.
    content_.add(std::isnan(drafted.score) ? 1 : std::bit_cast<std::uint64_t>(drafted.score),
                 std::uint64_t{places_[index]} << 16 | order_.team_size(index));
    if (!drafted.side.empty() && !draft.neutral) {
      team.side = named_label(drafted.side);
      content_.add(drafted.side);
    }
  }

  Status append_teams(std::size_t first_seat) {
    batch_->list.seats.resize(first_seat + draft.players.size());
    batch_->names.resize(first_seat + draft.players.size());
    Seat* seat = &batch_->list.seats[first_seat];
    PlayerName* name = &batch_->names[first_seat];
    std::size_t next_seat = first_seat;
    for (const std::uint32_t team : order_.teams()) {
      append_team(team, std::exchange(next_seat, next_seat + order_.team_size(team)));
      const PlayerDraft* const players = &draft.players[order_.first_player(team)];
      const TextHead* const heads = order_.heads() + order_.first_player(team);
      ContentHash content = content_;  // A copy can stay in registers.
      for (const std::uint32_t listed : order_.players(team)) {
        const std::string_view id = players[listed].id;
        if (id.empty() || id.size() > id_bytes_max) return bad_id(players[listed]);
        const std::uint32_t hash = hash_name(id, heads[listed]);
        content.add(id, heads[listed]);
        *name++ = {id.data(), static_cast<std::uint32_t>(id.size()), hash};
        seat++->listed = static_cast<std::uint16_t>(listed);
      }
      content_ = content;
      if (draft.has_extras || !config_->anonymous_ids.empty()) {
        append_extras(team, seat - order_.team_size(team));
      }
    }
    const bool suspects_a_repeat = repeats_.suspects(std::span(batch_->names).subspan(first_seat));
    return suspects_a_repeat ? check_for_repeats(first_seat) : Status();
  }

  [[gnu::noinline]] Status check_for_repeats(std::size_t first_seat) {
    const auto names = std::span(batch_->names).subspan(first_seat);
    slots_.assign(std::bit_ceil(8 * names.size()), nullptr);
    const std::size_t mask = slots_.size() - 1;
    const Seat* seat = &batch_->list.seats[first_seat];
    for (const PlayerName& name : names) {
      if (seat++->player == anonymous_player) continue;
      std::size_t slot = name.hash & mask;
      for (; slots_[slot] != nullptr; slot = (slot + 1) & mask) {
        if (slots_[slot]->hash != name.hash || slots_[slot]->text() != name.text()) continue;
        return fault("player {} is in the match twice", in_quotes(name.text()));
      }
      slots_[slot] = &name;
    }
    return {};
  }

  Status append(std::size_t event) {
    MatchList& list = batch_->list;
    const std::size_t first_team = list.teams.size();
    const std::size_t first_seat = list.seats.size();
    content_ = {};
    content_.add(static_cast<std::uint64_t>(draft.time), draft.teams.size());
    content_.add(draft.mode);
    if (Status status = append_teams(first_seat); !status) {
      list.teams.resize(first_team);
      list.seats.resize(first_seat);
      batch_->names.resize(first_seat);
      return status;
    }
    Match& match = list.matches.emplace_back();
    match.time = draft.time;
    match.first_team = static_cast<std::uint32_t>(first_team);
    match.first_seat = static_cast<std::uint32_t>(first_seat);
    match.team_count = static_cast<std::uint16_t>(draft.teams.size());
    match.seat_count = static_cast<std::uint16_t>(draft.players.size());
    match.mode = label(draft.mode);

    MatchOrigin& origin = batch_->origins.emplace_back();
    origin.id = draft.id;
    origin.key = match_key(draft.id);
    if (!draft.id.empty()) origin.key.content = content_.value();
    origin.event = static_cast<std::uint32_t>(event);
    origin.first_tag = static_cast<std::uint32_t>(batch_->tags.size());
    for (const std::string_view tag : draft.tags) batch_->tags.push_back(tag);
    return {};
  }

  Batch* batch_ = nullptr;
  const InputConfig* config_ = nullptr;
  Results results_ = Results::required;
  TextIndex labels_;
  TextIndex parties_;
  CanonicalOrder order_;
  RepeatFilter repeats_;
  ContentHash content_;
  std::vector<std::uint16_t> places_;  // By team, as listed.
  std::vector<const PlayerName*> slots_;
};

MatchBuilder::MatchBuilder(Batch& batch, const InputConfig& config, Results results)
    : batch_(batch), config_(config), work_(Work::of_this_thread()) {
  work_.start(batch, config, results);
  work_.draft.clear(config);
  if (const Roster* roster = std::exchange(batch.roster_to_search, nullptr))
    search_.emplace(*roster);
}

MatchBuilder::~MatchBuilder() {
  if (search_) search_->finish(batch_.names, batch_.list.seats);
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

MatchDraft& MatchBuilder::draft() { return work_.draft; }

[[gnu::flatten]] void MatchBuilder::finish(std::size_t event) {
  if (const Status status = work_.build(event); !status) {
    reject(event, work_.reason, status.error().message);
  }
  if (search_) search_->advance(batch_.names, batch_.list.seats);
}

[[gnu::noinline]] void MatchBuilder::reject(std::size_t event, std::string_view reason,
                                            std::string message) {
  const std::string_view id = work_.draft.id;
  batch_.rejections.push_back({.event = static_cast<std::uint32_t>(event),
                               .reason = reason,
                               .message = std::move(message),
                               .id = std::string(id.size() <= id_bytes_max ? id : "")});
}

}  // namespace teamskill
