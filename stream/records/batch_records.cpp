#include "stream/records/batch_records.h"

#include "stream/records/values.h"

namespace teamskill {
namespace {

// The most that each part of a rated record takes, but for the names in it.
constexpr std::size_t match_bytes_max = 256 + 4 * value_bytes_max;  // With the model's name.
constexpr std::size_t team_bytes_max = 64 + 4 * value_bytes_max;
constexpr std::size_t seat_bytes_max = 80 + 4 * value_bytes_max;

char* put_name(char* at, std::string_view name) {
  return name.empty() ? put(at, "null") : put_json_string(at, name);
}

// Exact for plain text, so that a large match with long ids is not refused for escapes it lacks.
std::size_t name_bytes_max(std::string_view name) {
  return is_plain_json_text(name) ? name.size() + 4 : json_string_room(name.size());
}

char* put_odds(char* at, const MatchForecast& forecast) {
  at = put_number(put(at, R"("quality":)"), forecast.quality);
  at = put_number(put(at, R"(,"draw_probability":)"), forecast.draw_probability);
  return put(at, R"(,"teams":[)");
}

char* put_odds(char* at, const TeamForecast& forecast) {
  at = put_number(put(at, R"("win_probability":)"), forecast.win_probability);
  return put_number(put(at, R"(,"chemistry":)"), forecast.chemistry);
}

}  // namespace

BatchRecords::BatchRecords() = default;

void BatchRecords::begin(const Batch& batch, const Model& model, std::uint64_t revision) {
  batch_ = &batch;
  revision_ = revision;
  players_.rebind(model, *batch.vocabulary, revision);
  model_field_.clear();
  model_field_.append(R"(,"model":)");
  append_json_string(model_field_, model.traits().name);
  model_field_.append(',');
  numbers_.begin(batch.rated.front());
}

void BatchRecords::append_rated(TextBuffer& out, std::size_t match) {
  const Match& played = batch_->list.matches[match];
  numbers_.cover(played.first_seat, played.seat_count);
  const std::string_view id = batch_->origins[match].id;
  char* at = out.room(json_string_room(id.size()) + match_bytes_max + value_room_bytes);
  at = put_integer(put(at, R"({"seq":)"), played.seq);
  at = put_name(put(at, R"(,"id":)"), id);
  at = put_json_time(put(at, R"(,"time":)"), played.time);
  at = put(at, model_field_.view());
  out.keep(put_odds(at, batch_->rated.front().forecasts.matches[match]));
  for (const std::uint32_t team : teams_.teams(batch_->list, played)) append_team(out, team);
  out.append("]}");
}

void BatchRecords::append_team(TextBuffer& out, std::size_t index) {
  const Team& team = batch_->list.teams[index];
  char* at = out.room(team_bytes_max + value_room_bytes);
  if (team.listed > 0) at = put(at, ",");
  at = put(put_number(put(at, R"({"rank":)"), team.rank), ",");
  out.keep(put(put_odds(at, batch_->rated.front().forecasts.teams[index]), R"(,"players":[)"));
  for (const std::uint32_t seat : seats_.seats(batch_->list, team)) append_seat(out, seat);
  out.append("]}");
}

void BatchRecords::append_seat(TextBuffer& out, std::size_t seat) {
  const Seat& taken = batch_->list.seats[seat];
  const std::string_view name = batch_->names[seat].text();
  char* at = out.room(json_string_room(name.size()) + seat_bytes_max + value_room_bytes);
  if (taken.listed > 0) at = put(at, ",");
  at = put_name(put(at, R"({"player":)"), name);
  if (taken.player == anonymous_player) at = put(at, R"(,"anonymous":true)");
  at = numbers_.put(put(at, R"(,"mu_before":)"), seat, SeatNumber::mu_before);
  at = numbers_.put(put(at, R"(,"sigma_before":)"), seat, SeatNumber::sigma_before);
  at = numbers_.put(put(at, R"(,"mu":)"), seat, SeatNumber::mu);
  at = numbers_.put(put(at, R"(,"sigma":)"), seat, SeatNumber::sigma);
  out.keep(put(at, "}"));
}

void BatchRecords::append_player(TextBuffer& out, std::size_t seat) {
  numbers_.cover(seat, 1);
  players_.append_seat(out, batch_->names[seat].text(), batch_->rated.front().after[seat], numbers_,
                       seat);
}

// Seats are already sorted by id within a team.
void BatchRecords::find_members(const SubgroupChange& change) {
  const Team& team = batch_->list.teams[change.team];
  members_.clear();
  for (std::uint32_t member = 0; member < team.size; ++member) {
    if (change.members == whole_team || ((change.members >> member) & 1) != 0) {
      members_.push_back(batch_->names[team.first_seat + member].text());
    }
  }
}

void BatchRecords::append_subgroup_key(TextBuffer& out, const SubgroupChange& change) {
  find_members(change);
  teamskill::append_subgroup_key(out, members_);
}

void BatchRecords::append_subgroup(TextBuffer& out, const SubgroupChange& change) {
  find_members(change);
  teamskill::append_subgroup(out, members_, change.state, batch_->list.matches[change.match].seq,
                             revision_);
}

std::size_t rated_bytes_max(const Batch& batch, std::size_t match) {
  const Match& played = batch.list.matches[match];
  std::size_t bytes = match_bytes_max + json_string_room(batch.origins[match].id.size()) +
                      played.team_count * team_bytes_max + played.seat_count * seat_bytes_max;
  for (const PlayerName& name :
       std::span(batch.names).subspan(played.first_seat, played.seat_count)) {
    bytes += name_bytes_max(name.text());
  }
  return bytes;
}

void append_forecast(TextBuffer& out, const MatchList& list, const Forecasts& forecasts,
                     std::size_t match, std::span<const PlayerName> names) {
  ListingOrder teams;
  ListingOrder seats;
  out.keep(put_odds(put(out.room(match_bytes_max), "{"), forecasts.matches[match]));
  for (const std::uint32_t index : teams.teams(list, list.matches[match])) {
    const Team& team = list.teams[index];
    out.append(team.listed > 0 ? ",{" : "{");
    out.keep(put_odds(out.room(team_bytes_max), forecasts.teams[index]));
    if (!names.empty()) {
      out.append(R"(,"players":[)");
      for (const std::uint32_t seat : seats.seats(list, team)) {
        if (list.seats[seat].listed > 0) out.append(',');
        append_json_string(out, names[seat].text());
      }
      out.append(']');
    }
    out.append('}');
  }
  out.append("]}");
}

}  // namespace teamskill
