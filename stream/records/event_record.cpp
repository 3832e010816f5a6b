#include "stream/records/event_record.h"

#include <cmath>

#include "stream/records/values.h"

namespace teamskill {
namespace {

// A message quotes the event's own text, so it needs a bound too.
constexpr std::size_t quoted_bytes_max = 4096;

void append_field(TextBuffer& out, std::string_view opening, std::string_view text) {
  out.append(opening);
  append_json_string(out, text);
}

void append_stats(TextBuffer& out, const MatchList& list, const Seat& seat) {
  std::string_view opening = R"(,"stats":{)";
  for (const Stat& stat : list.stats_of(seat)) {
    append_field(out, opening, list.labels[stat.name]);
    out.append(':');
    // As a double, because that is what a decoder reads before it narrows the value.
    append_number(out, stat.value);
    opening = ",";
  }
  if (seat.stat_count > 0) out.append('}');
}

// Never inside a character.
std::string_view cut(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  for (int back = 0; back < 3 && (static_cast<unsigned char>(text[bytes]) & 0xC0) == 0x80; ++back) {
    --bytes;
  }
  return text.substr(0, bytes);
}

void append_signed(TextBuffer& out, std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (value < 0) out.append('-');
  append_integer(out, value < 0 ? -bits : bits);
}

}  // namespace

void EventWriter::append(TextBuffer& out, const MatchList& list, const Match& match,
                         std::string_view id, std::span<const PlayerName> names,
                         std::span<const std::string_view> tags) {
  out.append('{');
  if (!id.empty()) {
    append_field(out, R"("id":)", id);
    out.append(',');
  }
  if (match.time != no_time) {
    out.append(R"("time":)");
    append_json_time(out, match.time);
    out.append(',');
  }
  if (match.mode != no_label) {
    append_field(out, R"("mode":)", list.labels[match.mode]);
    out.append(',');
  }
  out.append(R"("teams":[)");
  for (const std::uint32_t team : teams_.teams(list, match)) {
    append_team(out, list, list.teams[team], names);
  }
  out.append(']');
  append_tags(out, tags);
  out.append('}');
}

void EventWriter::append_team(TextBuffer& out, const MatchList& list, const Team& team,
                              std::span<const PlayerName> names) {
  if (team.listed > 0) out.append(',');
  out.append(R"({"players":[)");
  for (const std::uint32_t index : seats_.seats(list, team)) {
    const Seat& seat = list.seats[index];
    if (seat.listed > 0) out.append(',');
    if (seat.weight == 1 && !seat.quit && seat.party == 0 && seat.stat_count == 0) {
      append_json_string(out, names[index].text());
      continue;
    }
    append_field(out, R"({"id":)", names[index].text());
    if (seat.weight != 1) {
      out.append(R"(,"weight":)");
      append_number(out, seat.weight);
    }
    if (seat.quit) out.append(R"(,"quit":true)");
    if (seat.party != 0) {
      out.append(R"(,"party":")");
      append_integer(out, team.listed + 1U);
      out.append('-');
      append_integer(out, seat.party);
      out.append('"');
    }
    append_stats(out, list, seat);
    out.append('}');
  }
  out.append(R"(],"rank":)");
  append_number(out, team.rank);
  if (!std::isnan(team.score)) {
    out.append(R"(,"score":)");
    append_number(out, options_.lower_score_wins ? -team.score : team.score);
  }
  if (team.side != no_label) append_field(out, R"(,"side":)", list.labels[team.side]);
  out.append('}');
}

void EventWriter::append_tags(TextBuffer& out, std::span<const std::string_view> tags) const {
  bool any = false;
  for (std::size_t tag = 0; tag < tags.size(); ++tag) {
    if (tags[tag].empty()) continue;
    append_field(out, any ? "," : R"(,"tags":{)", options_.tag_names[tag]);
    append_field(out, ":", tags[tag]);
    any = true;
  }
  if (any) out.append('}');
}

void append_rejection(TextBuffer& out, const Rejection& rejection, const RawEvent& event) {
  append_field(out, R"({"reason":)", rejection.reason);
  append_field(out, R"(,"message":)", cut(rejection.message, quoted_bytes_max));
  if (!rejection.id.empty()) append_field(out, R"(,"id":)", cut(rejection.id, quoted_bytes_max));
  out.append(R"(,"partition":)");
  append_signed(out, event.place.partition);
  out.append(R"(,"offset":)");
  append_signed(out, event.place.offset);
  append_field(out, R"(,"event":)", cut(event.bytes, rejected_event_bytes_max));
  if (event.bytes.size() > rejected_event_bytes_max) {
    out.append(R"(,"truncated":true,"event_bytes":)");
    append_integer(out, event.bytes.size());
  }
  out.append('}');
}

}  // namespace teamskill
