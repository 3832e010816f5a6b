#include "stream/records/player_record.h"

#include <algorithm>
#include <cmath>

#include "ratings/rated.h"
#include "stream/formats/time_text.h"
#include "stream/records/seat_numbers.h"
#include "stream/records/values.h"

namespace teamskill {
namespace {

// Covers every field of a record but the names and the modes.
constexpr std::size_t fields_room_bytes = 512;

char* put_skill(char* at, const Belief& belief) {
  at = put_number(put(at, R"("mu":)"), belief.mean);
  return put_number(put(at, R"(,"sigma":)"), std::sqrt(belief.variance));
}

char* put_rating(char* at, const Belief& belief) {
  return put_number(put(at, R"(,"rating":)"), conservative_rating(belief));
}

char* put_matches(char* at, std::uint32_t matches) {
  return put_integer(put(at, R"(,"matches":)"), matches);
}

char* put_last_match(char* at, TimeMs last_played, Seq seq, std::uint64_t revision) {
  at = put_json_time(put(at, R"(,"last_played":)"), last_played);
  at = put_integer(put(at, R"(,"seq":)"), seq);
  return put_integer(put(at, R"(,"revision":)"), revision);
}

}  // namespace

PlayerWriter::PlayerWriter(const Model& model, const Vocabulary& vocabulary,
                           std::uint64_t revision) {
  rebind(model, vocabulary, revision);
}

void PlayerWriter::rebind(const Model& model, const Vocabulary& vocabulary,
                          std::uint64_t revision) {
  model_ = &model;
  vocabulary_ = &vocabulary;
  revision_ = revision;
  last_match_.size = 0;
}

char* PlayerWriter::put_history(char* at, const PlayerState& player) {
  auto& [time, seq, size, text] = last_match_;
  if (size == 0 || seq != player.seq || time != player.last_played) {
    time = player.last_played;
    seq = player.seq;
    size =
        static_cast<std::size_t>(put_last_match(text.data(), time, seq, revision_) - text.data());
  }
  return put_with_room<sizeof text>(put_matches(at, player.matches), {text.data(), size});
}

Belief PlayerWriter::belief_at(const PlayerState& player, TimeMs at) const {
  return at == no_time ? player.belief : model_->aged(player, at);
}

void PlayerWriter::append_json(TextBuffer& out, std::string_view name, const PlayerState& player,
                               const PlayerRecordOptions& options) {
  const Belief belief = belief_at(player, options.at);
  append_fields(out, name, player, options, [&](char* at, SeatNumber number) {
    if (number == SeatNumber::points) return put_number(at, player.points);
    if (number == SeatNumber::rating) return put_number(at, conservative_rating(belief));
    return put_number(at, number == SeatNumber::mu ? belief.mean : std::sqrt(belief.variance));
  });
}

void PlayerWriter::append_seat(TextBuffer& out, std::string_view name, const PlayerState& player,
                               const SeatNumbers& numbers, std::size_t seat) {
  append_fields(out, name, player, {},
                [&](char* at, SeatNumber number) { return numbers.put(at, seat, number); });
}

template <typename PutValue>
[[gnu::flatten]] void PlayerWriter::append_fields(TextBuffer& out, std::string_view name,
                                                  const PlayerState& player,
                                                  const PlayerRecordOptions& options,
                                                  const PutValue& put_value) {
  char* at = out.room(json_string_room(name.size()) + fields_room_bytes);
  at = put_json_string(put(at, R"({"player":)"), name);
  at = put_value(put(at, R"(,"mu":)"), SeatNumber::mu);
  at = put_value(put(at, R"(,"sigma":)"), SeatNumber::sigma);
  at = put_value(put(at, R"(,"rating":)"), SeatNumber::rating);
  at = put_history(at, player);
  at = put_value(put(at, R"(,"points":)"), SeatNumber::points);
  if (options.rank != 0) at = put_integer(put(at, R"(,"rank":)"), options.rank);
  out.keep(at);
  append_modes(out, player, options.at == no_time ? player.last_played : options.at);
  out.append('}');
}

[[gnu::noinline]] void PlayerWriter::append_modes(TextBuffer& out, const PlayerState& player,
                                                  TimeMs at) {
  modes_.clear();
  model_->mode_skills(player, at, modes_);
  if (modes_.empty()) return;
  // A mode's number depends on which came first in the pool, and its name does not.
  const auto name_of = [&](const ModeSkill& skill) -> std::string_view {
    return vocabulary_->modes.name(skill.mode);
  };
  std::ranges::sort(modes_, {}, name_of);

  std::string_view opening = R"(,"modes":{)";
  for (const ModeSkill& skill : modes_) {
    char* end = out.room(json_string_room(name_of(skill).size()) + fields_room_bytes);
    end = put(put_json_string(put(end, opening), name_of(skill)), ":{");
    end = put_rating(put_skill(end, skill.belief), skill.belief);
    out.keep(put(put_matches(end, skill.matches), "}"));
    opening = ",";
  }
  out.append('}');
}

void PlayerWriter::append_csv(TextBuffer& out, std::string_view name, const PlayerState& player,
                              const PlayerRecordOptions& options) const {
  if (options.rank != 0) append_integer(out, options.rank);
  out.append(',');
  append_csv_text(out, name);

  const Belief belief = belief_at(player, options.at);
  char* at = out.room(fields_room_bytes);
  for (const double value :
       {belief.mean, std::sqrt(belief.variance), conservative_rating(belief)}) {
    at = put_number(put(at, ","), value);
  }
  at = put_number(put(at, ","), player.points);
  at = put(put_integer(put(at, ","), player.matches), ",");
  if (player.last_played != no_time) at = write_time(at, player.last_played);
  at = put_integer(put(at, ","), player.seq);
  out.keep(put_integer(put(at, ","), revision_));
}

void append_subgroup_key(TextBuffer& out, std::span<const std::string_view> members) {
  out.append('[');
  for (const std::string_view& member : members) {
    if (&member != members.data()) out.append(',');
    append_json_string(out, member);
  }
  out.append(']');
}

void append_subgroup(TextBuffer& out, std::span<const std::string_view> members,
                     const SubgroupState& subgroup, Seq seq, std::uint64_t revision) {
  out.append(R"({"players":)");
  append_subgroup_key(out, members);
  char* at = put_skill(put(out.room(fields_room_bytes), ","), subgroup.belief);
  at = put_matches(put_rating(at, subgroup.belief), subgroup.matches);
  out.keep(put(put_last_match(at, subgroup.last_played, seq, revision), "}"));
}

}  // namespace teamskill
