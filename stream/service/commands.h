// What the journal holds besides matches. These are stored, so fields and kinds are only ever added
// at the end, under a new journal version.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "stream/pool.h"
#include "stream/storage/match_codec.h"

namespace teamskill {

// All that decides a pool's ratings, apart from its matches and the code.
struct Rules {
  ModelSpec model;  // Under its canonical name.
  SubgroupBudget subgroups;
  std::uint64_t duplicate_window = 0;

  static Result<Rules> of(const PoolConfig& config);
  // `config` with these in place of its own. The models that are only scored stay.
  PoolConfig in(PoolConfig config) const;

  bool operator==(const Rules&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.model.name, self.model.preset, self.model.settings,
                    self.subgroups.established, self.subgroups.one_off, self.duplicate_window);
  }
};

// Changes no rating. It carries input positions, new names or records that no match gave rise to.
struct Note {
  bool ends_publication = false;

  static auto fields(auto& self) { return std::tie(self.ends_publication); }
};

// The first entry of every journal, and written again whenever an owner starts with other settings
// or other mathematics. Applies from the next match on.
struct Configure {
  std::string group;
  Rules rules;
  Rules started_with;  // What the process was told, which differs from `rules` after a rebuild.
  std::uint32_t code_revision = 0;
  // Matches were replayed under other mathematics than had rated them, and came out differently.
  bool restates_ratings = false;

  static auto fields(auto& self) {
    return std::tie(self.group, self.rules, self.started_with, self.code_revision,
                    self.restates_ratings);
  }
};

// Changes history: void, correct and rebuild.
struct Amend {
  std::vector<MatchKey> void_ids;
  MatchEdits edits;
  std::optional<Rules> rebuild;     // In force from the first match on.
  std::uint32_t code_revision = 0;  // Of the model that a rebuild brings.

  // Not when it only bars ids that have not arrived.
  bool recomputes() const { return !edits.empty() || rebuild.has_value(); }
  static auto fields(auto& self) {
    return std::tie(self.void_ids, self.edits, self.rebuild, self.code_revision);
  }
};

struct ImportedRating {
  PlayerNumber player = 0;
  double mu = 0;
  std::optional<double> sigma;
  std::optional<float> points;
  std::uint32_t matches = 0;
  TimeMs last_played = no_time;

  static auto fields(auto& self) {
    return std::tie(self.player, self.mu, self.sigma, self.points, self.matches, self.last_played);
  }
};

struct Import {
  std::uint64_t digest = 0;  // Of the file, so that a repeat changes nothing.
  std::vector<ImportedRating> ratings;
  std::string saved_pool;  // From a full export, in place of `ratings`.

  static auto fields(auto& self) { return std::tie(self.digest, self.ratings, self.saved_pool); }
};

struct Standing {
  PlayerNumber player = 0;
  PlayerState state;

  static auto fields(auto& self) { return std::tie(self.player, self.state); }
};

struct SeasonTable {
  std::string name;
  TimeMs closed = no_time;
  Seq seq = 0;
  std::uint64_t revision = 0;
  std::vector<Standing> standings;  // Best first.

  static auto fields(auto& self) {
    return std::tie(self.name, self.closed, self.seq, self.revision, self.standings);
  }
};

// The table is stored, not derived, so that a later void leaves it as it stood.
struct CloseSeason {
  SeasonTable table;
  // The shares of the way back to a newcomer's that each mean and each deviation goes.
  double pull = 0;
  double widen = 0;

  static auto fields(auto& self) { return std::tie(self.table, self.pull, self.widen); }
};

struct Erase {
  PlayerNumber player = 0;

  static auto fields(auto& self) { return std::tie(self.player); }
};

struct PoolCommand {
  std::variant<Note, Configure, Amend, Import, CloseSeason, Erase> action;
  TimeMs time = no_time;
  std::string reason{};

  // Whether ratings change, and so the pool's revision rises.
  bool revises() const;
  template <typename Action>
  const Action* as() const {
    return std::get_if<Action>(&action);
  }

  static auto fields(auto& self) { return std::tie(self.action, self.time, self.reason); }
};

void encode_command(TextBuffer& out, const PoolCommand& command);
[[nodiscard]] std::optional<PoolCommand> decode_command(std::string_view bytes);

// Does to the pool what the command does, short of recomputing it and of erasing a name.
// The roster already holds every player that the command numbers.
Status apply_command(Pool& pool, const PoolCommand& command);

}  // namespace teamskill
