#include "stream/service/batch_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "sharding/player_set.h"
#include "stream/formats/reasons.h"
#include "stream/records/event_record.h"
#include "stream/storage/match_codec.h"

namespace teamskill {
namespace {

constexpr std::uint64_t seats_per_effort = 8;

// Each player's last seat, which going backwards is the first that is met. They stay in that order.
void find_last_seats(const Batch& batch, std::vector<std::uint32_t>& seats) {
  thread_local PlayerSet seen;  // Empty between calls.
  seen.grow(batch.roster_size);
  seats.clear();
  for (const Seat& seat : batch.list.seats) seen.prefetch(seat.player);
  for (const Match& match : batch.list.matches | std::views::reverse) {
    for (std::uint32_t seat = match.first_seat + match.seat_count; seat-- > match.first_seat;) {
      const PlayerNumber player = batch.list.seats[seat].player;
      if (player == anonymous_player || seen.contains(player)) continue;
      seen.insert(player);
      seats.push_back(seat);
    }
  }
  for (const std::uint32_t seat : seats) seen.erase(batch.list.seats[seat].player);
}

// They lie in the events, which left the cache while the batch was rated.
void prefetch_texts(const Batch& batch, std::size_t index) {
  const Match& match = batch.list.matches[index];
  __builtin_prefetch(batch.origins[index].id.data());
  for (const PlayerName& name :
       std::span(batch.names).subspan(match.first_seat, match.seat_count)) {
    __builtin_prefetch(name.text().data());
  }
}

void add_matches(BatchOutput& output, const Batch& batch) {
  thread_local std::vector<std::uint32_t> last_seats;
  find_last_seats(batch, last_seats);
  auto seat = last_seats.rbegin();
  for (std::size_t index = 0; index < batch.list.matches.size(); ++index) {
    if (index + 1 < batch.list.matches.size()) prefetch_texts(batch, index + 1);
    output.writer.append_rated(output.records.add(Topic::rated, batch.origins[index].id), index);
    const Match& match = batch.list.matches[index];
    for (; seat != last_seats.rend() && *seat < match.first_seat + match.seat_count; ++seat) {
      output.writer.append_player(output.skills.add(Topic::skills, batch.names[*seat].text()),
                                  *seat);
      output.skill_players.push_back(batch.list.seats[*seat].player);
    }
  }
}

void add_subgroups(BatchOutput& output, const Batch& batch) {
  const Rated& rated = batch.rated.front();
  RecordBuffer keys;
  MemberNames names;
  for (const auto& members : rated.evicted) {
    if (names.find(*batch.after->roster, members))
      keys.add(Topic::subgroups, {}).append(names.key());
  }
  const std::size_t tombstones = keys.size();
  for (const SubgroupChange& change : rated.subgroups) {
    output.writer.append_subgroup_key(keys.add(Topic::subgroups, {}), change);
  }

  boost::unordered_flat_map<std::string_view, std::size_t> last(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index) last[keys[index].value] = index;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const std::string_view key = keys[index].value;
    if (last[key] != index) continue;
    TextBuffer& value = output.records.add(Topic::subgroups, key);
    if (index >= tombstones)
      output.writer.append_subgroup(value, rated.subgroups[index - tombstones]);
  }
}

void add_records(BatchOutput& output, const Batch& batch) {
  output.writer.begin(batch, batch.after->ladder().model(), batch.after->totals.revision);
  add_matches(output, batch);
  for (const Rejection& rejection : batch.rejections) {
    append_rejection(output.records.add(Topic::rejected, rejection.id), rejection,
                     batch.events[rejection.event]);
  }
  add_subgroups(output, batch);
}

}  // namespace

BatchOutput& output_of(Batch& batch) {
  if (auto* held = std::any_cast<BatchOutput>(&batch.sink_state)) return *held;
  return batch.sink_state.emplace<BatchOutput>();
}

void encode_output(Batch& batch, bool published) {
  BatchOutput& output = output_of(batch);
  output.journal_body.clear();
  encode_matches(output.journal_body, batch);
  output.effort = 0;
  for (const Match& match : batch.list.matches) {
    output.effort += std::max<std::uint64_t>(1, match.seat_count / seats_per_effort);
  }

  output.scores.resize(batch.rated.size());
  for (std::size_t model = 0; model < batch.rated.size(); ++model) {
    output.scores[model].clear();
    score_matches(batch.list, batch.rated[model].forecasts, output.scores[model]);
  }

  output.records.clear();
  output.skills.clear();
  output.skill_players.clear();
  if (published) add_records(output, batch);
}

void reject_unpublishable(Batch& batch, std::size_t record_bytes_max) {
  std::vector<Match>& matches = batch.list.matches;
  const auto undecodable = static_cast<std::ptrdiff_t>(batch.rejections.size());
  std::size_t kept = 0;
  for (std::size_t match = 0; match < matches.size(); ++match) {
    const MatchOrigin origin = batch.origins[match];
    const std::size_t bytes = rated_bytes_max(batch, match) + origin.id.size();
    if (bytes > record_bytes_max) {
      batch.rejections.push_back(
          {origin.event, reason::oversized,
           fmt::format("its rated record could take {} bytes, and the topic takes {}", bytes,
                       record_bytes_max),
           std::string(origin.id)});
      continue;
    }
    matches[kept] = matches[match];
    batch.origins[kept++] = origin;
  }
  matches.resize(kept);
  batch.origins.resize(kept);
  std::ranges::inplace_merge(batch.rejections, batch.rejections.begin() + undecodable, {},
                             &Rejection::event);
}

bool MemberNames::find(const Roster& roster, std::span<const PlayerNumber> members) {
  names_.clear();
  for (const PlayerNumber member : members) {
    if (names_.emplace_back(roster.name(member)).empty()) return false;
  }
  sorted_.assign(names_.begin(), names_.end());
  std::ranges::sort(sorted_);
  key_.clear();
  append_subgroup_key(key_, sorted_);
  return true;
}

}  // namespace teamskill
