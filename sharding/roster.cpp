#include "sharding/roster.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory_resource>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "ratings/check.h"
#include "sharding/name_hash.h"
#include "sharding/row_table.h"
#include "sharding/tag_index.h"

namespace teamskill {
namespace {

constexpr std::size_t stripe_count = 16;
constexpr std::size_t group_names = 256;  // Fetched together; they must stay in the nearest cache.
// Fewer would not give a miss time to arrive. Of more at once, some processors drop prefetches.
constexpr std::size_t step_names_min = 8;
constexpr std::size_t step_names_max = 16;

// A short name lies in the row; a longer one is pointed to from its last 8 bytes.
struct NameRow {
  std::uint16_t size;
  std::array<char, 22> bytes;

  bool is_long() const { return size > bytes.size(); }
  char* pointer_bytes() { return bytes.data() + bytes.size() - sizeof(char*); }
  char* data() {
    char* data = bytes.data();
    if (is_long()) std::memcpy(static_cast<void*>(&data), pointer_bytes(), sizeof data);
    return data;
  }
  std::string_view text() { return {data(), size}; }

  // memcmp reads a whole vector, and so would wait for the cache line after the row.
  bool holds(const PlayerName& name) {
    if (name.size != size) return false;
    const auto same = [&](std::size_t at, auto width) {
      return std::memcmp(bytes.data() + at, name.data + at, sizeof width) == 0;
    };
    if (size >= 4 && size < 8) return same(0, std::uint32_t{}) && same(size - 4, std::uint32_t{});
    if (size < 4 || is_long()) return text() == name.text();
    return same(0, std::uint64_t{}) && same(size / 2 - 4, std::uint64_t{}) &&
           same(size - 8, std::uint64_t{});
  }
};

// The lock is shared to search the index and exclusive to grow it or erase from it. Inserting needs
// none, as there is one writer. Whoever takes several takes them in order.
struct Stripe {
  TagIndex index;
  alignas(cache_line_bytes) mutable std::shared_mutex mutex;
};

template <typename Lock>
std::array<Lock, stripe_count> lock_all(const std::array<Stripe, stripe_count>& stripes) {
  std::array<Lock, stripe_count> locks;
  for (std::size_t i = 0; i < stripe_count; ++i) locks[i] = Lock(stripes[i].mutex);
  return locks;
}

}  // namespace

PlayerName player_name(std::string_view text) noexcept {
  return {text.data(), static_cast<std::uint32_t>(text.size()), hash_name(text, head_of(text))};
}

struct Roster::Tables {
  std::array<Stripe, stripe_count> stripes;
  RowTable<NameRow> rows;
  alignas(cache_line_bytes) std::atomic<std::size_t> size = 0;
  std::atomic<std::size_t> long_name_bytes = 0;
  std::pmr::monotonic_buffer_resource long_names;

  Stripe& stripe(const PlayerName& name) { return stripes[name.hash % stripe_count]; }
  void prefetch_slot(const PlayerName& name) { stripe(name).index.prefetch(name.hash); }

  [[gnu::noinline]] PlayerNumber find(const PlayerName& name) {
    static_assert(TagIndex::absent == unnumbered_player);
    return stripe(name).index.find(name.hash,
                                   [&](PlayerNumber player) { return rows[player].holds(name); });
  }

  PlayerNumber add(const PlayerName& name) {
    const auto player = static_cast<PlayerNumber>(rows.size());
    TEAMSKILL_CHECK(player < anonymous_player && name.size <= id_bytes_max);
    rows.grow_to(player + 1);
    NameRow& row = rows[player];
    row.size = static_cast<std::uint16_t>(name.size);
    if (row.is_long()) {
      void* data = long_names.allocate(name.size, 1);
      std::memcpy(row.pointer_bytes(), static_cast<void*>(&data), sizeof data);
      long_name_bytes.fetch_add(name.size, std::memory_order_relaxed);
    }
    name.text().copy(row.data(), name.size);
    size.store(player + 1, std::memory_order_release);
    if (name.size == 0) return player;

    Stripe& home = stripe(name);
    if (home.index.full()) {
      const std::scoped_lock lock(home.mutex);
      home.index.grow();
    }
    home.index.insert(name.hash, player);
    return player;
  }

  PlayerNumber find_or_add(const PlayerName& name) {
    const PlayerNumber known = find(name);
    return known != unnumbered_player ? known : add(name);
  }
};

Roster::Roster() : tables_(std::make_unique<Tables>()) {}
Roster::~Roster() = default;

struct Roster::Search::State {
  struct Guess {
    PlayerNumber player;
    NameRow* row;
  };

  Tables& tables;
  std::array<std::shared_lock<std::shared_mutex>, stripe_count> locks;
  // How many names have had their slot fetched, their row fetched, and the row compared.
  std::size_t begun = 0;
  std::size_t guessed = 0;
  std::size_t confirmed = 0;
  std::array<Guess, step_names_max> guesses{};  // From `confirmed` on.

  // A look-up is two dependent cache misses, slot and then row, and each has a step to arrive in.
  [[gnu::flatten]] void step(std::span<const PlayerName> names, std::span<Seat> seats) {
    const Guess* guess = guesses.data();
    for (std::size_t i = confirmed, end = guessed; i < end; ++i, ++guess) {
      PlayerNumber& player = seats[i].player;
      if (player != unnumbered_player || guess->player == unnumbered_player) continue;
      player = guess->row->holds(names[i]) ? guess->player : tables.find(names[i]);
    }
    confirmed = std::exchange(guessed, begun);

    const auto rows = tables.rows.view();
    Guess* next = guesses.data();
    for (const PlayerName& name : names.subspan(confirmed, guessed - confirmed)) {
      auto& [player, row] = *next++;
      player = tables.stripe(name).index.guess(name.hash);
      if (player == unnumbered_player) continue;
      row = &rows[player];
      prefetch(row, sizeof(NameRow));
    }

    begun = std::min(names.size(), begun + step_names_max);
    for (const PlayerName& name : names.subspan(guessed, begun - guessed))
      tables.prefetch_slot(name);
  }
};

Roster::Search::Search(const Roster& roster)
    : state_(std::make_unique<State>(*roster.tables_, lock_all<std::shared_lock<std::shared_mutex>>(
                                                          roster.tables_->stripes))) {}
Roster::Search::~Search() = default;

void Roster::Search::advance(std::span<const PlayerName> names, std::span<Seat> seats) {
  while (state_->begun + step_names_min <= names.size()) state_->step(names, seats);
}

void Roster::Search::finish(std::span<const PlayerName> names, std::span<Seat> seats) {
  while (state_->confirmed < names.size()) state_->step(names, seats);
}

void Roster::look_up(std::span<const PlayerName> names, std::span<Seat> seats) const {
  Search(*this).finish(names.first(seats.size()), seats);
}

PlayerNumber Roster::find(std::string_view name) const {
  const PlayerName hashed = player_name(name);
  const std::shared_lock lock(tables_->stripe(hashed).mutex);
  return tables_->find(hashed);
}

std::string Roster::name(PlayerNumber player) const {
  if (player >= size()) return {};
  // Any one stripe keeps `erase` out.
  const std::shared_lock lock(tables_->stripes[player % stripe_count].mutex);
  return std::string(tables_->rows[player].text());
}

std::size_t Roster::size() const { return tables_->size.load(std::memory_order_acquire); }

std::size_t Roster::memory_bytes() const {
  std::size_t bytes = size() * sizeof(NameRow) + tables_->long_name_bytes;
  for (const Stripe& stripe : tables_->stripes) {
    const std::shared_lock lock(stripe.mutex);
    bytes += stripe.index.memory_bytes();
  }
  return bytes;
}

void Roster::enroll(std::span<const PlayerName> names, MatchList& list) {
  bool has_strangers = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (list.seats[i].player != unnumbered_player) continue;
    tables_->prefetch_slot(names[i]);
    has_strangers = true;
  }
  if (!has_strangers) return;
  for (const Match& match : list.matches) {
    for (std::size_t i = match.first_seat; i < match.first_seat + match.seat_count; ++i) {
      if (list.seats[i].player != unnumbered_player) continue;
      TEAMSKILL_CHECK(names[i].size > 0);
      list.seats[i].player = tables_->find_or_add(names[i]);
    }
  }
}

PlayerNumber Roster::enroll(std::string_view name) {
  TEAMSKILL_CHECK(!name.empty());
  return tables_->find_or_add(player_name(name));
}

bool Roster::append(std::span<const std::string_view> names) {
  std::array<PlayerName, group_names> group;
  for (std::size_t first = 0; first < names.size(); first += group.size()) {
    const std::size_t count = std::min(group.size(), names.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      group[i] = player_name(names[first + i]);
      tables_->prefetch_slot(group[i]);
    }
    for (const PlayerName& name : std::span(group).first(count)) {
      if (name.size > id_bytes_max || tables_->find(name) != unnumbered_player) return false;
      tables_->add(name);
    }
  }
  return true;
}

void Roster::erase(PlayerNumber player) {
  if (player >= size() || tables_->rows[player].size == 0) return;
  const auto locks = lock_all<std::unique_lock<std::shared_mutex>>(tables_->stripes);
  NameRow& row = tables_->rows[player];
  const PlayerName name = player_name(row.text());
  tables_->stripe(name).index.erase(name.hash, player);
  std::fill_n(row.data(), row.size, '\0');
  row = {};
}

}  // namespace teamskill
