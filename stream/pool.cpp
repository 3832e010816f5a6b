#include "stream/pool.h"

#include <algorithm>

#include "stream/match_window.h"

namespace teamskill {
namespace {

constexpr std::uint32_t format_version = 1;
// Fewer are rated by every model sooner than another worker could be called in.
constexpr std::size_t shared_batch_seats_min = 256;

// A time that is absent or wild gives way to the arrival, or in a file to the previous match's.
TimeMs effective_time(TimeMs own, TimeMs arrival, TimeMs previous, TimeMs now) {
  const TimeMs witnessed = arrival != no_time ? arrival : now;
  if (own != no_time && (witnessed == no_time || own - ms_per_day <= witnessed)) return own;
  return arrival != no_time ? arrival : previous;
}

Result<std::vector<std::unique_ptr<Model>>> make_models(const PoolConfig& config) {
  TEAMSKILL_CHECK(!config.models.empty());
  std::vector<std::unique_ptr<Model>> models;
  for (const ModelSpec& spec : config.models) {
    auto model = make_model(spec);
    TEAMSKILL_TRY(model);
    models.push_back(std::move(*model));
  }
  return models;
}

// Gives each scored model the held ladder of the same name, or else an empty one.
Result<std::vector<Ladder>> assign_ladders(std::vector<Ladder>& held, const PoolConfig& config) {
  auto models = make_models(config);
  TEAMSKILL_TRY(models);
  TEAMSKILL_TRY(held.front().reconfigure(std::move(models->front()), config.subgroups));
  std::vector<Ladder> ladders;
  ladders.push_back(std::move(held.front()));
  held.erase(held.begin());
  for (auto& model : std::span(*models).subspan(1)) {
    const auto same = std::ranges::find(held, model->traits().name, [](const Ladder& ladder) {
      return ladder.model().traits().name;
    });
    if (same == held.end()) {
      ladders.emplace_back(std::move(model), config.subgroups);
      continue;
    }
    // It is the same code as learned the state, so it cannot refuse it.
    TEAMSKILL_CHECK(same->reconfigure(std::move(model), config.subgroups));
    ladders.push_back(std::move(*same));
    held.erase(same);
  }
  return ladders;
}

}  // namespace

std::optional<Seq> PoolSnapshot::seq_of(const MatchKey& id) const {
  if (!id.has_id()) return std::nullopt;
  const auto lock = window->live->lock();
  const auto seq = window->live->find(id);
  return seq <= totals.seq ? seq : std::nullopt;
}

bool PoolSnapshot::is_void(const MatchKey& id) const { return window->keys.is_void(id); }
std::uint64_t PoolSnapshot::duplicate_reach() const {
  return window->keys.end - window->keys.begin;
}

void PoolSnapshot::save(ByteSink& sink) const {
  sink.put(format_version);
  sink.put(totals);
  window->keys.save(sink);
  sink.put(static_cast<std::uint32_t>(ladders.size()));
  for (const auto& ladder : ladders) {
    sink.put_text(ladder->model().traits().name);
    ladder->save(sink);
  }
}

Pool::Pool(PoolConfig config, std::shared_ptr<Roster> roster)
    : config_(std::move(config)),
      roster_(std::move(roster)),
      window_(std::make_shared<MatchWindow>(config_.duplicate_window)) {}
Pool::Pool(Pool&&) noexcept = default;
Pool& Pool::operator=(Pool&&) noexcept = default;
Pool::~Pool() = default;

Result<Pool> Pool::create(const PoolConfig& config, std::shared_ptr<Roster> roster) {
  auto models = make_models(config);
  TEAMSKILL_TRY(models);
  Pool pool(config, std::move(roster));
  for (auto& model : *models) pool.ladders_.emplace_back(std::move(model), config.subgroups);
  return pool;
}

Result<Pool> Pool::load(ByteSource& source, const PoolConfig& config,
                        std::shared_ptr<Roster> roster) {
  const Error damaged{"the stored pool is damaged"};
  std::uint32_t version = 0;
  if (!source.get(version)) return damaged;
  if (version != format_version) {
    return Error{"the stored pool has format " + std::to_string(version) +
                 ", which needs a later release of teamskill"};
  }
  Pool pool(config, std::move(roster));
  std::uint32_t count = 0;
  if (!source.get(pool.totals_) || pool.totals_.seq > seq_max ||
      !pool.window_->load(source, pool.totals_.seq) || !source.get(count) || count == 0) {
    return damaged;
  }
  std::vector<Ladder> held;
  for (ModelSpec stored; held.size() < count;) {
    if (!source.get_text(stored.name, id_bytes_max)) return damaged;
    auto model = make_model(stored);
    TEAMSKILL_TRY(model);
    auto ladder = Ladder::load(source, std::move(*model));
    TEAMSKILL_TRY(ladder);
    if (ladder->totals().seq > pool.totals_.seq) return damaged;
    held.push_back(std::move(*ladder));
  }
  auto ladders = assign_ladders(held, config);
  TEAMSKILL_TRY(ladders);
  pool.ladders_ = std::move(*ladders);
  return pool;
}

Status Pool::reconfigure(const PoolConfig& config) {
  auto ladders = assign_ladders(ladders_, config);
  TEAMSKILL_TRY(ladders);
  ladders_ = std::move(*ladders);
  config_ = config;
  const auto lock = window_->lock();
  window_->resize(config.duplicate_window);
  return {};
}

void Pool::remember_void(std::span<const MatchKey> ids) {
  const auto lock = window_->lock();
  window_->remember_void(ids);
}

void Pool::look_up(Batch& batch) const {
  if (!batch.journalled) roster_->look_up(batch.names, batch.list.seats);
}

void Pool::expect_matches(std::uint64_t total) {
  const auto lock = window_->lock();
  window_->expect(total);
}

void Pool::make_room(const Batch& batch, Workers& workers) {
  if (batch.origins.empty() || !batch.origins.front().key.has_id()) return;
  const auto lock = window_->lock();
  window_->make_room(batch.origins.size(), workers);
}

bool Pool::is_repeat(const MatchOrigin& origin, Batch& batch) const {
  if (batch.journalled || !origin.key.has_id()) return false;
  if (window_->keys().is_void(origin.key)) {
    batch.rejections.push_back(
        {origin.event, "void", "an operator has declared this match void", std::string(origin.id)});
    return true;
  }
  if (!window_->may_hold(origin.key)) return false;
  const std::optional<Seq> earlier = window_->find(origin.key);
  if (!earlier) return false;
  if (window_->keys().by_seq[*earlier].content == origin.key.content) {
    batch.duplicates.push_back({origin.event, *earlier, origin.id});
  } else {
    batch.rejections.push_back(
        {origin.event, "conflict",
         "match " + std::to_string(*earlier) + " was rated with the same id and other content",
         std::string(origin.id)});
  }
  return true;
}

void Pool::accept_matches(Batch& batch, TimeMs now) {
  std::vector<Match>& matches = batch.list.matches;
  std::size_t kept = 0;
  const auto lock = window_->lock();
  for (std::size_t i = 0; i < matches.size(); ++i) {
    constexpr std::size_t matches_ahead = 12;
    window_->prefetch(batch.origins[std::min(i + matches_ahead, matches.size() - 1)].key);
    const MatchOrigin& origin = batch.origins[i];
    if (is_repeat(origin, batch)) continue;
    Match& match = matches[i];
    if (batch.journalled) {
      TEAMSKILL_CHECK(match.seq > totals_.seq && match.seq <= seq_max);
    } else {
      const TimeMs arrival =
          origin.event < batch.events.size() ? batch.events[origin.event].arrival : no_time;
      match.seq = totals_.seq + 1;
      match.time = effective_time(match.time, arrival, totals_.previous_time, now);
    }
    totals_.seq = match.seq;
    totals_.previous_time = match.time;
    totals_.latest_time = std::max(totals_.latest_time, match.time);
    window_->add(match.seq, origin.key);
    if (kept != i) {
      matches[kept] = match;
      batch.origins[kept] = origin;
    }
    ++kept;
  }
  matches.resize(kept);
  batch.origins.resize(kept);
}

void Pool::order(Batch& batch, TimeMs now, bool take_snapshot) {
  const auto undecodable = static_cast<std::ptrdiff_t>(batch.rejections.size());
  accept_matches(batch, now);
  std::ranges::inplace_merge(batch.rejections, batch.rejections.begin() + undecodable, {},
                             &Rejection::event);

  batch.first_newcomer = static_cast<PlayerNumber>(roster_->size());
  if (batch.journalled) {
    for (const Seat& seat : batch.list.seats) {
      if (seat.player >= anonymous_player) continue;
      totals_.roster_size = std::max<std::uint64_t>(totals_.roster_size, seat.player + 1);
    }
    batch.roster_size = batch.first_newcomer;
  } else {
    roster_->enroll(batch.names, batch.list);
    batch.roster_size = static_cast<PlayerNumber>(roster_->size());
    totals_.roster_size = batch.roster_size;
  }

  totals_.rated += batch.list.matches.size();
  totals_.duplicates += batch.duplicates.size();
  totals_.rejected += batch.rejections.size();
  if (take_snapshot) batch.after = begin_snapshot();
}

void Pool::rate(Batch& batch, Detail detail, Workers& workers) {
  batch.rated.resize(ladders_.size());
  // Only the live model's ratings are published.
  const auto rate_with = [&](std::size_t model) {
    ladders_[model].rate(batch.list, model == 0 ? detail : std::min(detail, Detail::forecasts),
                         batch.rated[model], workers);
  };
  if (ladders_.size() > 1 && batch.list.seats.size() >= shared_batch_seats_min) {
    workers.for_each(ladders_.size(), rate_with);
  } else {
    for (std::size_t model = 0; model < ladders_.size(); ++model) rate_with(model);
  }
  batch.vocabulary = ladders_.front().vocabulary();
  if (batch.after) complete_snapshot(*batch.after);
}

std::shared_ptr<PoolSnapshot> Pool::begin_snapshot() const {
  auto snapshot = std::make_shared<PoolSnapshot>();
  snapshot->totals = totals_;
  snapshot->roster = roster_;
  const auto lock = window_->lock();
  snapshot->window = std::make_shared<MatchWindowView>(MatchWindowView{window_->keys(), window_});
  return snapshot;
}

void Pool::complete_snapshot(PoolSnapshot& snapshot) {
  for (Ladder& ladder : ladders_) snapshot.ladders.push_back(ladder.snapshot());
}

std::shared_ptr<const PoolSnapshot> Pool::snapshot() {
  auto snapshot = begin_snapshot();
  complete_snapshot(*snapshot);
  return snapshot;
}

}  // namespace teamskill
