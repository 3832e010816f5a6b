#include "app/http/recent_matches.h"

#include <algorithm>
#include <span>

namespace teamskill {
namespace {

// A reader holds the lock for one chunk's scan, and the oldest chunk is dropped whole.
constexpr std::size_t chunk_seats = 8192;

template <typename T>
std::size_t bytes_of(const std::vector<T>& column) {
  return column.capacity() * sizeof(T);
}

std::string_view keep(Batch& batch, std::string_view text) {
  auto* const copy = static_cast<char*>(batch.text.allocate(text.size() + 1, 1));
  return {copy, text.copy(copy, text.size())};
}

}  // namespace

struct RecentMatches::Chunk {
  struct Text {
    std::uint32_t first = 0;
    std::uint16_t size = 0;
  };
  struct PastMatch {
    Match match;  // Its teams and seats are counted within the chunk.
    MatchForecast forecast;
    Text id;
  };
  struct PastTeam {
    Team team;
    TeamForecast forecast;
  };
  struct PastSeat {
    Belief before;
    Belief after;
    std::uint32_t first_name_byte = 0;  // Only an anonymous seat's name is kept here.
    std::uint16_t name_size = 0;
    std::uint16_t listed = 0;
  };

  Chunk() {
    seats.reserve(chunk_seats);
    players.reserve(chunk_seats);
  }

  void add(const Batch& batch, std::size_t index) {
    const Rated& rated = batch.rated.front();
    const Match& match = batch.list.matches[index];
    const Text id = store(index < batch.origins.size() ? batch.origins[index].id : "");
    Match& kept = matches.emplace_back(PastMatch{match, rated.forecasts.matches[index], id}).match;
    kept.first_team = static_cast<std::uint32_t>(teams.size());
    kept.first_seat = static_cast<std::uint32_t>(seats.size());
    for (std::size_t team = match.first_team; team < match.first_team + match.team_count; ++team) {
      teams.push_back({batch.list.teams[team], rated.forecasts.teams[team]});
      teams.back().team.first_seat += kept.first_seat - match.first_seat;
    }
    for (std::size_t at = match.first_seat; at < match.first_seat + match.seat_count; ++at) {
      const Seat& seat = batch.list.seats[at];
      const bool has_own_name = seat.player == anonymous_player && at < batch.names.size();
      const Text name = has_own_name ? store(batch.names[at].text()) : Text{};
      seats.push_back(
          {rated.before[at], rated.after[at].belief, name.first, name.size, seat.listed});
      players.push_back(seat.player);
    }
  }

  Appearance appearance(std::size_t seat) const {
    const auto first_seat = [](const PastMatch& past) { return past.match.first_seat; };
    const PastMatch& past = *std::prev(std::ranges::upper_bound(matches, seat, {}, first_seat));
    const auto sides = std::span(teams).subspan(past.match.first_team, past.match.team_count);
    const PastTeam& own = *std::ranges::find_if(sides, [&](const PastTeam& side) {
      return seat >= side.team.first_seat && seat < side.team.first_seat + side.team.size;
    });
    std::string_view outcome = "win";
    for (const PastTeam& other : sides) {
      if (other.team.rank < own.team.rank) outcome = "loss";
      if (&other != &own && other.team.rank == own.team.rank && outcome == "win") outcome = "draw";
    }
    return {past.match.seq,    std::string(read(past.id)),   past.match.time, seats[seat].before,
            seats[seat].after, own.forecast.win_probability, outcome};
  }

  void restore(const PastMatch& past, const Roster& roster, Batch& batch) const {
    Rated& rated = batch.rated.emplace_back();
    Match& match = batch.list.matches.emplace_back(past.match);
    match.first_team = match.first_seat = 0;
    batch.origins.emplace_back().id = keep(batch, read(past.id));
    rated.forecasts.matches.push_back(past.forecast);
    for (const PastTeam& side : std::span(teams).subspan(past.match.first_team, match.team_count)) {
      batch.list.teams.emplace_back(side.team).first_seat -= past.match.first_seat;
      rated.forecasts.teams.push_back(side.forecast);
    }
    rated.after.resize(match.seat_count, sizeof(PlayerState));
    for (std::size_t i = 0; i < match.seat_count; ++i) {
      const PastSeat& seat = seats[past.match.first_seat + i];
      const PlayerNumber player = players[past.match.first_seat + i];
      batch.list.seats.push_back({.player = player, .listed = seat.listed});
      const std::string_view name = player == anonymous_player
                                        ? keep(batch, read({seat.first_name_byte, seat.name_size}))
                                        : keep(batch, roster.name(player));
      batch.names.push_back({name.data(), static_cast<std::uint32_t>(name.size())});
      rated.before.push_back(seat.before);
      rated.after[i].belief = seat.after;
    }
  }

  Text store(std::string_view bytes) {
    const Text stored{static_cast<std::uint32_t>(text.size()),
                      static_cast<std::uint16_t>(bytes.size())};
    text += bytes;
    return stored;
  }
  std::string_view read(Text stored) const { return {text.data() + stored.first, stored.size}; }

  std::size_t bytes() const {
    return bytes_of(matches) + bytes_of(teams) + bytes_of(seats) + bytes_of(players) +
           text.capacity();
  }
  void clear() {
    matches.clear();
    teams.clear();
    seats.clear();
    players.clear();
    text.clear();
  }

  std::vector<PastMatch> matches;
  std::vector<PastTeam> teams;
  std::vector<PastSeat> seats;
  std::vector<PlayerNumber> players;  // By seat, and apart, so that a scan reads nothing else.
  std::string text;
};

RecentMatches::RecentMatches(std::size_t budget_bytes) : budget_bytes_(budget_bytes) {}
RecentMatches::~RecentMatches() = default;

void RecentMatches::add(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  Chunk* chunk = chunks_.empty() ? nullptr : chunks_.back().get();
  for (std::size_t index = 0; index < batch.list.matches.size(); ++index) {
    if (chunk == nullptr ||
        chunk->seats.size() + batch.list.matches[index].seat_count > chunk_seats) {
      chunk = &open_chunk();
    }
    chunk->add(batch, index);
    ++matches_;
  }
  for (const Rejection& rejection : batch.rejections) {
    const RawEvent& event = batch.events[rejection.event];
    rejections_.push_front(
        {rejection.id, rejection.reason, rejection.message, event.place, event.arrival});
    if (rejections_.size() > recent_rejections_max) rejections_.pop_back();
  }
}

RecentMatches::Chunk& RecentMatches::open_chunk() {
  const std::size_t last_bytes = chunks_.empty() ? 0 : chunks_.back()->bytes();
  closed_bytes_ += last_bytes;
  std::unique_ptr<Chunk> reused;
  while (!chunks_.empty() && closed_bytes_ + last_bytes > budget_bytes_) {
    reused = std::move(chunks_.front());
    chunks_.pop_front();
    ++first_chunk_;
    closed_bytes_ -= reused->bytes();
    matches_ -= reused->matches.size();
    reused->clear();
  }
  return *chunks_.emplace_back(reused ? std::move(reused) : std::make_unique<Chunk>());
}

void RecentMatches::forget_matches() {
  const std::scoped_lock lock(mutex_);
  first_chunk_ += chunks_.size();
  chunks_.clear();
  closed_bytes_ = 0;
  matches_ = 0;
}

void RecentMatches::forget_rejections() {
  const std::scoped_lock lock(mutex_);
  rejections_.clear();
}

std::uint64_t RecentMatches::reach() const {
  const std::scoped_lock lock(mutex_);
  return matches_;
}

std::vector<Appearance> RecentMatches::appearances(PlayerNumber player, std::size_t limit) const {
  std::vector<Appearance> found;
  for (std::uint64_t end = UINT64_MAX; found.size() < limit; --end) {
    const std::scoped_lock lock(mutex_);
    end = std::min(end, first_chunk_ + chunks_.size());
    if (end <= first_chunk_) break;
    const Chunk& chunk = *chunks_[end - 1 - first_chunk_];
    const auto last = chunk.players.rend();
    for (auto seat = std::find(chunk.players.rbegin(), last, player);
         seat != last && found.size() < limit; seat = std::find(seat + 1, last, player)) {
      found.push_back(chunk.appearance(last - seat - 1));
    }
  }
  return found;
}

bool RecentMatches::restore(Seq seq, const Roster& roster, Batch& batch) const {
  const std::scoped_lock lock(mutex_);
  const auto seq_of = [](const Chunk::PastMatch& past) { return past.match.seq; };
  const auto chunk = std::ranges::lower_bound(
      chunks_, seq, {}, [&](const auto& held) { return seq_of(held->matches.back()); });
  if (chunk == chunks_.end()) return false;
  const auto past = std::ranges::lower_bound((*chunk)->matches, seq, {}, seq_of);
  if (seq_of(*past) != seq) return false;
  (*chunk)->restore(*past, roster, batch);
  return true;
}

std::vector<PastRejection> RecentMatches::rejections(std::size_t limit) const {
  const std::scoped_lock lock(mutex_);
  const auto count = static_cast<std::ptrdiff_t>(std::min(limit, rejections_.size()));
  return {rejections_.begin(), rejections_.begin() + count};
}

std::optional<PastRejection> RecentMatches::rejection(std::string_view id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(rejections_, id, &PastRejection::id);
  return found == rejections_.end() ? std::nullopt : std::optional(*found);
}

}  // namespace teamskill
