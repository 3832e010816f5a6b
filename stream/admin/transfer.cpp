// import and export.
#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "stream/admin/actions.h"
#include "stream/admin/full_state.h"
#include "stream/admin/season.h"
#include "stream/records/player_reader.h"
#include "stream/records/player_record.h"
#include "stream/storage/checksum.h"
#include "stream/storage/disk.h"

namespace teamskill {
namespace {

using Write = std::function<bool(std::string_view)>;

constexpr std::size_t piece_bytes = 256 << 10;
constexpr std::size_t season_page_players = 1000;

bool write_players(const PoolSnapshot& pool, const Write& write) {
  PlayerWriter writer(pool.ladder().model(), *pool.ladder().vocabulary(), pool.totals.revision);
  TextBuffer text;
  bool wanted = true;
  pool.ladder().for_each_player([&](PlayerNumber player, const PlayerState& row) {
    const std::string name = wanted ? pool.roster->name(player) : "";
    if (name.empty()) return;
    writer.append_json(text, name, row);
    text.append('\n');
    if (text.size() < piece_bytes) return;
    wanted = write(text.view());
    text.clear();
  });
  return wanted && (text.size() == 0 || write(text.view()));
}

bool write_season(const Committed& state, const std::string& name, const Write& write) {
  for (std::size_t offset = 0;; offset += season_page_players) {
    const auto page = season_page(state, name, offset, season_page_players);
    if (offset >= page->season.players) return true;
    std::string text;
    for (const std::string& record : page->players) text.append(record).push_back('\n');
    if (!text.empty() && !write(text)) return false;
  }
}

Attempt<std::unique_ptr<File>> create_nameless_file(Disk& disk) {
  static std::mutex naming;
  const std::scoped_lock lock(naming);
  auto file = disk.create("export.new");
  if (file) TEAMSKILL_TRY(disk.remove("export.new"));
  return file;
}

// Sets the whole answer aside first, since rating would end up waiting for a slow client.
Granted<AdminAnswer> answer_from_file(Disk& disk, const std::function<bool(const Write&)>& produce) {
  auto created = create_nameless_file(disk);
  if (!created) return refusal_of(created.error());
  const std::shared_ptr<File> file = std::move(*created);
  Attempt<> written = done;
  std::uint64_t size = 0;
  produce([&](std::string_view bytes) {
    written = file->write(std::exchange(size, size + bytes.size()), bytes);
    return static_cast<bool>(written);
  });
  if (!written) return refusal_of(written.error());
  return AdminAnswer{true, [file, size](const Write& write) {
                       std::string piece(piece_bytes, '\0');
                       for (std::uint64_t sent = 0; sent < size; sent += piece.size()) {
                         piece.resize(std::min<std::uint64_t>(piece.size(), size - sent));
                         const auto count = file->read(sent, piece);
                         if (!count || *count < piece.size() || !write(piece)) return false;
                       }
                       return true;
                     }};
}

std::vector<std::string_view> views_of(const std::vector<std::string>& names) {
  return {names.begin(), names.end()};
}

// Loads it once aside, so that a bad file is refused before the pool is touched.
Granted<> check_full_state(const Operation& operation, const FullState& full,
                           const std::vector<GivenRating>& ratings) {
  const Rules& own = operation.state().ledger->configuration.rules;
  if (full.rules != own) {
    return invalid_request(fmt::format(
        "the export was made with the model {} and settings or budgets that are not this pool's: "
        "start the service as that one was, or import an export made without --full",
        full.rules.model.name));
  }
  const auto roster = std::make_shared<Roster>();
  StringSource source(full.saved_pool);
  auto pool = Pool::load(source, own.in(operation.context().settings.pool), roster);
  if (!pool) return invalid_request(pool.error().message);
  if (!roster->append(views_of(full.names)) || pool->totals().roster_size != roster->size()) {
    return invalid_request("the export's names are damaged");
  }

  const auto snapshot = pool->snapshot();
  std::size_t named = 0;
  snapshot->ladder().for_each_player([&](PlayerNumber player, const PlayerState&) {
    named += player >= full.names.size() || !full.names[player].empty() ? 1 : 0;
  });
  const auto is_as_saved = [&](const GivenRating& rating) {
    const PlayerNumber player = roster->find(rating.player);
    return player != unnumbered_player &&
           snapshot->ladder().players({&player, 1})[0].belief.mean == rating.mu;
  };
  if (named == ratings.size() && std::ranges::all_of(ratings, is_as_saved)) return done;
  return invalid_request(
      "the players' lines differ from the export's state: to import edited ratings, remove the "
      "lines that start with {\"state\"");
}

Granted<> check_empty(const Committed& state) {
  if (state.cursor.mark.seq == 0 && state.cursor.mark.roster_size == 0) return done;
  return invalid_request("a full export can only be imported into an empty pool");
}

}  // namespace

Granted<AdminAnswer> export_ratings(const AdminAccess& access, Arguments& arguments) {
  const bool full = arguments.flag("full");
  const std::optional<std::string> season = arguments.text("season");
  TEAMSKILL_TRY(arguments.check());
  auto state = committed_state(access.context);
  TEAMSKILL_TRY(state);
  if (!season) {
    return answer_from_file(access.disk, [&](const Write& write) {
      return write_players(*state->snapshot, write) && (!full || write_full_state(*state, write));
    });
  }
  if (full) return invalid_request("a season's table has no full export");
  TEAMSKILL_TRY(season_page(*state, *season, 0, 0));
  state->snapshot.reset();
  return AdminAnswer{true, [state = std::move(*state), name = *season](const Write& write) {
                       return write_season(state, name, write);
                     }};
}

Granted<Json> import_ratings(const AdminAccess& access, Arguments& arguments) {
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);
  const std::string_view text = arguments.data();
  const std::size_t state_start = find_full_state(text);
  const auto ratings = state_start == 0 ? std::vector<GivenRating>()
                                        : read_player_records(text.substr(0, state_start));
  if (!ratings) return invalid_request(ratings.error().message);
  Import import{checksum_of(text), {}, {}};
  const bool is_new =
      std::ranges::count(operation->state().ledger->import_digests, import.digest) == 0;

  std::optional<FullState> full;
  if (state_start < text.size() && is_new) {
    TEAMSKILL_TRY(check_empty(operation->state()));
    auto read = read_full_state(text.substr(state_start));
    if (!read) return invalid_request(read.error().message);
    full = std::move(*read);
    TEAMSKILL_TRY(check_full_state(*operation, *full, *ratings));
  } else if (ratings->empty() && is_new) {
    return invalid_request("no player's record follows the arguments");
  }
  const auto known = std::ranges::count_if(*ratings, [&](const GivenRating& rating) {
    return operation->state().roster->find(rating.player) != unnumbered_player;
  });

  const auto enroll = [&](Pool& pool, const Committed& now, CommandWork& work) -> Granted<> {
    if (full) {
      TEAMSKILL_TRY(check_empty(now));
      TEAMSKILL_CHECK(pool.roster()->append(views_of(full->names)));
      import.saved_pool = std::move(full->saved_pool);
    } else {
      for (const GivenRating& rating : *ratings) {
        import.ratings.push_back({pool.roster()->enroll(rating.player), rating.mu, rating.sigma,
                                  rating.points, rating.matches, rating.last_played});
      }
    }
    work.command.action = std::move(import);
    return done;
  };
  if (is_new && !operation->dry_run()) TEAMSKILL_TRY(operation->change(enroll));

  Json answer = operation->summary(is_new);
  answer["imported"] = is_new ? ratings->size() : 0;
  answer["replaced"] = is_new ? known : 0;
  return answer;
}

}  // namespace teamskill
