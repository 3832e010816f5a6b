#include "stream/storage/match_codec.h"

#include <bit>
#include <cmath>

#include "stream/storage/wire.h"

namespace teamskill {
namespace {

// A seat is its player and one byte: these flags over its place in the listing, if that is small.
constexpr unsigned listed_follows = 0x0F;
constexpr unsigned has_weight = 0x10;
constexpr unsigned has_party = 0x20;
constexpr unsigned has_quit = 0x40;
constexpr unsigned has_stats = 0x80;

constexpr std::uint16_t seats_max = match_players_max;

// Ranks and scores are nearly always absent or small whole numbers.
constexpr std::uint64_t absent_code = 0;
constexpr std::uint64_t double_code = 1;
constexpr std::int64_t whole_max = 1 << 30;

void put_figure(WireWriter& wire, double value) {
  if (std::isnan(value)) return wire.number(absent_code);
  const auto whole = std::abs(value) < whole_max ? static_cast<std::int64_t>(value) : 0;
  if (std::bit_cast<std::uint64_t>(static_cast<double>(whole)) !=
      std::bit_cast<std::uint64_t>(value)) {
    wire.number(double_code);
    return wire.raw(value);
  }
  wire.number(static_cast<std::uint64_t>(whole < 0 ? 1 - 2 * whole : 2 + 2 * whole));
}

double get_figure(WireReader& wire) {
  const std::uint64_t code = wire.number();
  if (code == absent_code) return no_score;
  if (code == double_code) return wire.raw<double>();
  const std::uint64_t half = code / 2;
  return code % 2 == 0 ? static_cast<double>(half - 1) : -static_cast<double>(half);
}

// Times wrap, so that `no_time` needs no case of its own.
TimeMs wrapping_sum(TimeMs time, std::uint64_t step) {
  return static_cast<TimeMs>(static_cast<std::uint64_t>(time) + step);
}

void put_seat(WireWriter& wire, const MatchList& list, const Seat& seat) {
  const unsigned flags = std::min<unsigned>(seat.listed, listed_follows) |
                         (seat.weight != 1 ? has_weight : 0) | (seat.party != 0 ? has_party : 0) |
                         (seat.quit ? has_quit : 0) | (seat.stat_count != 0 ? has_stats : 0);
  wire.raw(seat.player);
  wire.raw(static_cast<std::uint8_t>(flags));
  if (seat.listed >= listed_follows) wire.number(seat.listed);
  if ((flags & has_weight) != 0) wire.raw(seat.weight);
  if ((flags & has_party) != 0) wire.number(seat.party);
  if ((flags & has_stats) == 0) return;
  wire.number(seat.stat_count);
  for (const Stat& stat : list.stats_of(seat)) {
    wire.number(stat.name);
    wire.raw(stat.value);
  }
}

class MatchDecoder {
 public:
  MatchDecoder(std::string_view bytes, PlayerNumber roster_size, Batch& batch)
      : wire_(bytes), roster_size_(roster_size), batch_(batch), list_(batch.list) {}

  bool decode(const MatchEdits& edits) {
    labels_before_ = static_cast<LabelIndex>(list_.labels.size() - 1);
    for (std::size_t left = wire_.count(); left > 0 && !wire_.failed(); --left) {
      list_.labels.emplace_back(wire_.text());
      ++label_count_;
    }
    for (std::size_t left = wire_.count(); left > 0 && !wire_.failed(); --left) {
      const std::size_t stats = list_.stats.size();
      get_match();
      if (const auto edit = edits.find(seq_); edit != edits.end())
        replace_last(edit->second, stats);
    }
    return wire_.read_whole();
  }

 private:
  LabelIndex get_label() {
    const LabelIndex label = wire_.number_up_to(label_count_);
    return label == no_label ? no_label : labels_before_ + label;
  }

  void get_match() {
    Match& match = list_.matches.emplace_back();
    match.seq = seq_ += wire_.number();
    match.time = time_ = wrapping_sum(time_, static_cast<std::uint64_t>(wire_.signed_number()));
    MatchOrigin& origin = batch_.origins.emplace_back();
    origin.id = wire_.text();
    if (!origin.id.empty()) {
      origin.key = match_key(origin.id);
      origin.key.content = wire_.raw<std::uint32_t>();
    }
    match.mode = get_label();
    match.first_team = static_cast<std::uint32_t>(list_.teams.size());
    match.first_seat = static_cast<std::uint32_t>(list_.seats.size());
    match.team_count = wire_.number_up_to(seats_max);
    wire_.require(match.team_count >= 2);
    for (std::size_t team = 0; team < match.team_count && !wire_.failed(); ++team) get_team(match);
  }

  void get_team(Match& match) {
    Team& team = list_.teams.emplace_back();
    team.first_seat = static_cast<std::uint32_t>(list_.seats.size());
    team.size = wire_.number_up_to<std::uint16_t>(seats_max - match.seat_count);
    team.listed = wire_.number_up_to<std::uint16_t>(match.team_count - 1);
    team.side = get_label();
    team.rank = get_figure(wire_);
    team.score = get_figure(wire_);
    wire_.require(team.size > 0 && std::isfinite(team.rank));
    match.seat_count += team.size;
    for (std::size_t seat = 0; seat < team.size && !wire_.failed(); ++seat) get_seat(team);
  }

  void get_seat(const Team& team) {
    Seat& seat = list_.seats.emplace_back();
    seat.player = wire_.raw<PlayerNumber>();
    const unsigned flags = wire_.raw<std::uint8_t>();
    seat.listed = flags & listed_follows;
    if (seat.listed == listed_follows) seat.listed = wire_.number_up_to(seats_max);
    wire_.require((seat.player < roster_size_ || seat.player == anonymous_player) &&
                  seat.listed < team.size);
    seat.first_stat = static_cast<std::uint32_t>(list_.stats.size());
    if (flags <= listed_follows) return;

    seat.quit = (flags & has_quit) != 0;
    if ((flags & has_weight) != 0) seat.weight = wire_.raw<double>();
    wire_.require(std::isfinite(seat.weight) && seat.weight >= 0);
    if ((flags & has_party) != 0) seat.party = wire_.number_up_to(team.size);
    if ((flags & has_stats) != 0) seat.stat_count = wire_.number_up_to<std::uint16_t>(UINT16_MAX);
    for (std::size_t stat = 0; stat < seat.stat_count && !wire_.failed(); ++stat) {
      list_.stats.push_back({get_label(), wire_.raw<float>()});
    }
  }

  void replace_last(std::string_view replacement, std::size_t stats) {
    const Match replaced = list_.matches.back();
    list_.matches.pop_back();
    batch_.origins.pop_back();
    list_.teams.resize(replaced.first_team);
    list_.seats.resize(replaced.first_seat);
    list_.stats.resize(stats);
    if (replacement.empty()) return;

    // It may name players who joined after the match that it replaces.
    const std::size_t matches = list_.matches.size();
    wire_.require(MatchDecoder(replacement, anonymous_player, batch_).decode({}) &&
                  list_.matches.size() == matches + 1);
    if (wire_.failed()) return;
    Match& match = list_.matches.back();
    match.seq = replaced.seq;
    if (match.time == no_time) match.time = replaced.time;
  }

  WireReader wire_;
  PlayerNumber roster_size_;
  Batch& batch_;
  MatchList& list_;
  LabelIndex labels_before_ = 0;
  LabelIndex label_count_ = 0;
  Seq seq_ = 0;
  TimeMs time_ = 0;
};

}  // namespace

void encode_matches(TextBuffer& out, const Batch& batch) {
  const MatchList& list = batch.list;
  WireWriter wire(out);
  wire.number(list.labels.size() - 1);
  for (std::size_t label = 1; label < list.labels.size(); ++label) wire.text(list.labels[label]);

  wire.number(list.matches.size());
  Match previous{.time = 0};
  for (std::size_t index = 0; index < list.matches.size(); ++index) {
    const Match& match = list.matches[index];
    const MatchOrigin& origin = batch.origins[index];
    wire.number(match.seq - previous.seq);
    wire.signed_number(wrapping_sum(match.time, 0 - static_cast<std::uint64_t>(previous.time)));
    previous = match;
    wire.text(origin.id);
    if (!origin.id.empty()) wire.raw(origin.key.content);
    wire.number(match.mode);
    wire.number(match.team_count);
    for (const Team& team : list.teams_of(match)) {
      wire.number(team.size);
      wire.number(team.listed);
      wire.number(team.side);
      put_figure(wire, team.rank);
      put_figure(wire, team.score);
      for (const Seat& seat : list.seats_of(team)) put_seat(wire, list, seat);
    }
  }
}

bool decode_matches(std::string_view bytes, PlayerNumber roster_size, const MatchEdits& edits,
                    Batch& batch) {
  return MatchDecoder(bytes, roster_size, batch).decode(edits);
}

}  // namespace teamskill
