#include <algorithm>
#include <mutex>
#include <utility>

#include "stream/admin/actions.h"
#include "stream/admin/full_state.h"
#include "stream/admin/season.h"
#include "stream/records/player_record.h"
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
Granted<AdminAnswer> answer_from_file(Disk& disk,
                                      const std::function<bool(const Write&)>& produce) {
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

}  // namespace teamskill
