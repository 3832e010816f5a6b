#include "sharding/wave_rater.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sharding/turns.h"

namespace teamskill {
namespace {

// How finely a wave is cut. A model with subgroups spends about ten times as long on a match.
struct Grain {
  // Enough to fill the vector lanes and overlap the cache misses, and few enough that the last
  // block does not keep the other workers waiting.
  std::size_t block_matches;
  // A narrower wave is done sooner than other workers could be called in.
  std::size_t shared_seats_min;
};

constexpr Grain coarse{32, 1024};
constexpr Grain fine{16, 128};

}  // namespace

void WaveRater::begin(const Job& job, Workers& workers) {
  job_ = job;
  const MatchList& list = *job.list;
  const ModelTraits& traits = job.model->traits();
  Rated& rated = *job.rated;
  has_subgroups_ = traits.subgroups.kind != SubgroupRule::Kind::none;

  PlayerNumber rows = 0;
  bool any_anonymous = false;
  for (const Match& match : list.matches) {
    for (const Seat& seat : list.seats_of(match)) {
      if (seat.player < anonymous_player) [[likely]] {
        rows = std::max(rows, seat.player + 1);
      } else {
        TEAMSKILL_CHECK(seat.player == anonymous_player);
        any_anonymous = true;
      }
    }
  }
  if (rows > tables_.players.rows.size()) {
    tables_.players.rows.fetch_for(rows, workers);
    const auto lock = tables_.gate.write();
    tables_.players.rows.grow_to(rows);
  }
  if (any_anonymous) anonymous_rows_.resize(list.seats.size(), player_row_bytes(traits));

  players_.resize(list.seats.size());
  lesson_words_.resize(list.matches.size() * traits.lesson_bytes / sizeof(std::uint64_t));
  block_ = {};
  block_.list = &list;
  block_.players = players_.data();
  block_.labels = job.labels;
  block_.lessons = reinterpret_cast<std::byte*>(lesson_words_.data());
  if (has_subgroups_) {
    team_subgroups_.resize(list.teams.size());
    block_.subgroups = team_subgroups_.data();
  }
  if (job.detail >= Detail::forecasts) {
    rated.forecasts.matches.resize(list.matches.size());
    rated.forecasts.teams.resize(list.teams.size());
    block_.match_forecasts = rated.forecasts.matches.data();
    block_.team_forecasts = rated.forecasts.teams.data();
  }
  if (job.detail == Detail::full) {
    rated.before.resize(list.seats.size());
    rated.after.resize(list.seats.size(), player_row_bytes(traits));
  }
}

std::span<const std::byte> WaveRater::lessons(std::size_t begin, std::size_t end) const {
  const std::size_t each = job_.model->traits().lesson_bytes;
  return std::as_bytes(std::span(lesson_words_)).subspan(begin * each, (end - begin) * each);
}

// Here and below, what a loop needs is copied to locals, or each store would have it read again.
void WaveRater::fetch_players(std::span<const std::uint32_t> matches) {
  const auto rows = tables_.players.rows.view();
  const MatchList& list = *job_.list;
  for (const std::uint32_t index : matches) {
    const Match& match = list.matches[index];
    prefetch(&list.teams[match.first_team], 2 * sizeof(Team));
    PlayerState** player = &players_[match.first_seat];
    for (const Seat& seat : list.seats_of(match)) {
      if (seat.player == anonymous_player) [[unlikely]] {
        *player = &anonymous_rows_[&seat - list.seats.data()];
        std::memset(static_cast<void*>(*player), 0, rows.row_bytes);
      } else {
        *player = &rows[seat.player];
        prefetch(*player, rows.row_bytes);
      }
      ++player;
    }
  }
}

void WaveRater::await_players(std::span<const std::uint32_t> matches) const {
  const std::size_t row_bytes = tables_.players.rows.row_bytes();
  for (const std::uint32_t index : matches) {
    const Match& match = job_.list->matches[index];
    for (const PlayerState* row : std::span(&players_[match.first_seat], match.seat_count)) {
      touch(row, row_bytes);
    }
  }
}

inline void WaveRater::prepare_players(const Match& match, BlockWork& work) {
  PlayerState* const* const players = players_.data();
  const std::size_t first = match.first_seat;
  const std::size_t end = first + match.seat_count;
  if (PlayerRows* const images = job_.before_images) {
    for (std::size_t seat = first; seat < end; ++seat) images->assign(seat, *players[seat]);
  }
  for (std::size_t seat = first; seat < end; ++seat) {
    if (has_rating(*players[seat])) [[likely]]
      continue;
    start_player(*job_.model, *players[seat]);
    if (job_.list->seats[seat].player != anonymous_player) ++work.newcomers;
  }
  if (job_.detail != Detail::full) return;
  for (std::size_t seat = first; seat < end; ++seat) {
    job_.rated->before[seat] = job_.model->aged(*players[seat], match.time);
  }
}

inline void WaveRater::finish_players(const Match& match, BlockWork& work) {
  const auto teams = job_.list->teams_of(match);
  double best = teams.front().rank;
  double worst = best;
  for (const Team& team : teams) {
    best = std::min(best, team.rank);
    worst = std::max(worst, team.rank);
  }
  const Seq seq = match.seq;
  const TimeMs time = match.time;
  std::uint64_t checksum = seq;
  for (const Team& team : teams) {
    // Points may move by these at most. Bounds, unlike branches, cost nothing on a surprise result.
    constexpr std::array<float, 2> slack{std::numeric_limits<float>::infinity(), 0};
    const float fall = slack[static_cast<int>(team.rank == best) & static_cast<int>(best < worst)];
    const float rise = slack[static_cast<int>(team.rank == worst) & static_cast<int>(best < worst)];
    for (PlayerState* const row : std::span(&players_[team.first_seat], team.size)) {
      PlayerState& player = *row;
      const auto rating = static_cast<float>(conservative_rating(player.belief));
      player.points = std::min(std::max(rating, player.points - fall), player.points + rise);
      player.seq = seq;
      player.last_played = std::max(player.last_played, time);
      ++player.matches;
      checksum = std::rotl(checksum, 7) + std::bit_cast<std::uint64_t>(player.belief.mean) +
                 std::rotl(std::bit_cast<std::uint64_t>(player.belief.variance), 32);
    }
  }
  work.checksum += mix(checksum);
  if (job_.detail != Detail::full) return;
  for (std::size_t seat = match.first_seat; seat < match.first_seat + match.seat_count; ++seat) {
    job_.rated->after.assign(seat, *players_[seat]);
  }
}

void WaveRater::rate_block(std::span<const std::uint32_t> matches, BlockWork& work) {
  const MatchList& list = *job_.list;
  fetch_players(matches);
  if (has_subgroups_) {
    tables_.subgroups.find(list, matches, job_.model->traits().subgroups,
                           tables_.subgroups.horizon(), work.subgroups, team_subgroups_.data());
  }
  await_players(matches);
  for (const std::uint32_t match : matches) prepare_players(list.matches[match], work);
  Block block = block_;
  block.matches = matches;
  job_.model->rate(block);
  for (const std::uint32_t match : matches) finish_players(list.matches[match], work);
}

void WaveRater::collect(BlockWork& work, LadderTotals& totals) const {
  totals.players += std::exchange(work.newcomers, 0);
  totals.checksum += std::exchange(work.checksum, 0);
  std::vector<SubgroupChange>& changes = work.subgroups.changes;
  job_.rated->subgroups.insert(job_.rated->subgroups.end(), changes.begin(), changes.end());
  changes.clear();
}

void WaveRater::rate(const Waves& waves, Stamp epoch, Workers& workers, LadderTotals& totals) {
  Gate::WriteLock lock = tables_.gate.write();
  for (std::size_t number = 0; number < waves.size(); ++number) {
    rate_wave(waves[number], epoch, workers, totals, lock);
  }
}

void WaveRater::rate_wave(std::span<const std::uint32_t> wave, Stamp epoch, Workers& workers,
                          LadderTotals& totals, Gate::WriteLock& lock) {
  const MatchList& list = *job_.list;
  const auto [block_matches, shared_seats_min] = has_subgroups_ ? fine : coarse;
  const bool shared = wave.size() > 1 && workers.count() > 1 &&
                      wave.size() * list.matches[wave.front()].seat_count >= shared_seats_min;
  // A few large matches make smaller blocks, so that every worker gets one.
  const std::size_t size =
      shared ? std::min(block_matches, (wave.size() - 1) / workers.count() + 1) : block_matches;
  const std::size_t blocks = (wave.size() + size - 1) / size;
  const auto block = [&](std::size_t i) {
    return wave.subspan(i * size, std::min(size, wave.size() - i * size));
  };
  const SubgroupTable::StoreOptions options{epoch, shared, job_.before_images != nullptr,
                                            job_.detail == Detail::full};
  if (!shared) {
    BlockWork& work = works_.front();
    SubgroupWork* const subgroups = &work.subgroups;
    for (std::size_t i = 0; i < blocks; ++i) {
      // Other workers would stand idle while this one gave way.
      if (workers.count() == 1 && turn_is_over()) lock.open_during(give_way);
      lock.let_readers_through();
      rate_block(block(i), work);
      if (subgroups->teams.empty()) continue;
      tables_.subgroups.reserve({&subgroups, 1}, options, workers, lock);
      tables_.subgroups.store(list, *subgroups, options);
    }
    collect(work, totals);
    return;
  }

  lock.let_readers_through();
  if (works_.size() < blocks) works_.resize(blocks);
  workers.for_each(blocks, [&](std::size_t i) { rate_block(block(i), works_[i]); });
  if (has_subgroups_) {
    subgroup_works_.clear();
    for (std::size_t i = 0; i < blocks; ++i) subgroup_works_.push_back(&works_[i].subgroups);
    tables_.subgroups.reserve(subgroup_works_, options, workers, lock);
    workers.for_each(blocks, [&](std::size_t i) {
      tables_.subgroups.store(list, *subgroup_works_[i], options);
    });
  }
  for (std::size_t i = 0; i < blocks; ++i) collect(works_[i], totals);
}

}  // namespace teamskill
