#include <fmt/format.h>

#include <algorithm>

#include "stream/admin/actions.h"
#include "stream/admin/full_state.h"
#include "stream/records/player_reader.h"
#include "stream/storage/checksum.h"

namespace teamskill {
namespace {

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
  } else if (text.empty()) {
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
