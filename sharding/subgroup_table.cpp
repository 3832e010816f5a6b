#include "sharding/subgroup_table.h"

#include <algorithm>
#include <utility>

namespace teamskill {
namespace {

using Fate = SubgroupWork::Fate;

bool has_number(const Seat& seat) { return seat.player < anonymous_player; }

MemberMask first_pair(MemberMask mask) {
  const MemberMask rest = mask & (mask - 1);
  return mask ^ (rest & (rest - 1));
}

// A subgroup with an anonymous member is never stored, and one within a party is protected at once.
void apply_declarations(SubgroupWork& work, const SubgroupWork::TeamWork& team,
                        std::span<const Seat> seats) {
  for (std::size_t i = 0; i < team.masks.size(); ++i) {
    const SubgroupKey key = work.key(team, i);
    const std::uint16_t party = seats[std::countr_zero(key.mask)].party;
    bool numbered = true;
    bool one_party = party != 0;
    key.for_each_place([&](std::size_t place) {
      numbered &= has_number(seats[place]);
      one_party &= seats[place].party == party;
    });
    Fate& fate = work.fates[team.first_subgroup + i];
    if (!numbered) {
      fate = Fate::unrecorded;
    } else if (one_party && fate == Fate::one_off) {
      fate = Fate::promoted;
      work.hashes[team.first_subgroup + i] = key.hash();
    }
  }
}

}  // namespace

void SubgroupTable::list_teams(const MatchList& list, std::span<const std::uint32_t> matches,
                               const SubgroupRule& rule, SubgroupWork& work,
                               TeamSubgroups* by_team) const {
  work.teams.clear();
  work.members.clear();
  std::uint32_t subgroups = 0;
  std::span<const MemberMask> masks;
  std::pair<std::uint16_t, Levels> masks_are_for{};
  for (const std::uint32_t index : matches) {
    const Match& match = list.matches[index];
    Levels levels = 0;
    for (std::uint32_t t = match.first_team; t < match.first_team + match.team_count; ++t) {
      const Team& team = list.teams[t];
      // Shared levels take a pass over all the teams, and are the same for each.
      if (t == match.first_team || rule.kind != SubgroupRule::Kind::shared_levels) {
        levels = rated_levels(rule, list.teams_of(match), team);
      }
      if (const std::pair kind(team.size, levels); std::exchange(masks_are_for, kind) != kind) {
        masks = levels == 0 ? std::span<const MemberMask>() : subgroup_masks(team.size, levels);
      }
      by_team[t] = {masks, nullptr};
      if (masks.empty()) continue;
      const auto first_member = static_cast<std::uint32_t>(work.members.size());
      const auto count = static_cast<std::uint32_t>(masks.size());
      work.teams.push_back({masks, index, t, first_member, subgroups, count, team.size, levels});
      for (const Seat& seat : list.seats_of(team)) work.members.push_back(seat.player);
      subgroups += count;
    }
  }
  work.states.assign(subgroups, {});
  work.fates.assign(subgroups, Fate::one_off);
  if (work.hashes.size() < subgroups) work.hashes.resize(subgroups);
  work.rows.resize(work.hashes.size());
}

[[gnu::noinline]] bool SubgroupTable::find_subgroup(SubgroupWork& work, const TeamWork& team,
                                                    std::size_t subgroup,
                                                    const SubgroupHorizon& horizon) const {
  const std::size_t at = team.first_subgroup + subgroup;
  const SubgroupKey key = work.key(team, subgroup);
  if (const auto row = established.find(work.hashes[at], work.rows[at], key, horizon);
      row != EstablishedTable::absent) {
    work.states[at] = established.version(row, horizon)->state;
    work.fates[at] = Fate::established;
    work.rows[at] = row;
    return true;
  }
  auto state = one_offs.find(work.hashes[at], key, horizon);
  if (!state && subgroup >= leading_subgroups(team.size)) {
    state = one_offs.find(SubgroupKey{key.team, first_pair(key.mask)}.hash(), key, horizon);
  }
  if (!state) return false;
  work.states[at] = *state;
  work.fates[at] = Fate::promoted;
  return true;
}

// Each step's cache misses are begun for the whole block before any is waited for.
template <typename RunOf>
void SubgroupTable::search(SubgroupWork& work, const SubgroupHorizon& horizon,
                           const RunOf& run_of) const {
  const auto recent = one_offs.filter();
  for (const TeamWork& team : work.teams) {
    std::uint64_t* const hashes = &work.hashes[team.first_subgroup];
    SubgroupKey key = work.key(team, 0);
    const MemberMask* const masks = team.masks.data();
    for (auto [i, end] = run_of(team); i < end; ++i) {
      key.mask = masks[i];
      const std::uint64_t hash = hashes[i] = key.hash();
      established.prefetch(hash);
      recent.prefetch(hash);
    }
  }
  work.suspects.clear();
  for (TeamWork& team : work.teams) {
    const std::uint64_t* const hashes = &work.hashes[team.first_subgroup];
    // A larger subgroup may be indexed only under its first pair.
    const bool is_indexed = team.strangers;
    for (auto [i, end] = run_of(team); i < end; ++i) {
      const auto row = established.guess(hashes[i]);
      if (row == EstablishedTable::absent && is_indexed && !recent.may_hold(hashes[i])) continue;
      if (row != EstablishedTable::absent) established.prefetch_row(row);
      work.rows[team.first_subgroup + i] = row;
      work.suspects.emplace_back(&team, i);
    }
  }
  for (const auto& [team, subgroup] : work.suspects) {
    if (find_subgroup(work, *team, subgroup, horizon)) team->strangers = false;
  }
}

void SubgroupTable::find(const MatchList& list, std::span<const std::uint32_t> matches,
                         const SubgroupRule& rule, const SubgroupHorizon& horizon,
                         SubgroupWork& work, TeamSubgroups* by_team) const {
  using Run = std::pair<std::size_t, std::size_t>;
  list_teams(list, matches, rule, work, by_team);
  search(work, horizon, [](const TeamWork& team) { return Run(0, leading_subgroups(team.size)); });
  if (!std::ranges::all_of(work.teams, &TeamWork::strangers)) {
    search(work, horizon, [](const TeamWork& team) {
      return Run(leading_subgroups(team.size), team.strangers ? 0 : team.masks.size());
    });
  }
  for (TeamWork& team : work.teams) {
    by_team[team.team].states = &work.states[team.first_subgroup];
    const auto seats = list.seats_of(list.teams[team.team]);
    const bool declared = std::ranges::any_of(
        seats, [](const Seat& seat) { return seat.party != 0 || !has_number(seat); });
    if (declared) apply_declarations(work, team, seats);
    if (declared || !team.strangers) {
      const auto fates = std::span(work.fates).subspan(team.first_subgroup, team.masks.size());
      team.one_offs = static_cast<std::uint32_t>(std::ranges::count(fates, Fate::one_off));
    }
  }
}

void SubgroupTable::reserve(std::span<SubgroupWork* const> blocks, const StoreOptions& options,
                            Workers& workers, Gate::WriteLock& lock) {
  std::uint64_t words = 0;
  std::uint64_t keys = 0;
  for (const SubgroupWork* work : blocks) {
    for (const TeamWork& team : work->teams) {
      if (team.one_offs == 0) continue;
      words += OneOffRecord::words_for(team.size, team.masks.size());
      keys += team.index_keys();
    }
  }
  if (words > 0) one_offs.prepare(options.stamp, words, keys, workers, lock);

  for (SubgroupWork* work : blocks) {
    std::size_t writes = 0;
    for (TeamWork& team : work->teams) {
      if (team.one_offs > 0) {
        team.record = one_offs.reserve(team.size, team.masks.size(), team.index_keys());
      }
      if (team.one_offs == team.masks.size()) continue;
      for (std::size_t i = 0; i < team.masks.size(); ++i) {
        const std::size_t at = team.first_subgroup + i;
        const Fate fate = work->fates[at];
        if (fate == Fate::promoted)
          work->rows[at] = established.allocate(work->key(team, i).size());
        if (fate == Fate::promoted || fate == Fate::established) ++writes;
      }
    }
    if (options.keep_before_images) work->first_undo = established.reserve_undo(writes);
  }
}

void SubgroupTable::index_one_offs(const SubgroupWork& work, const TeamWork& team,
                                   bool beside_others) {
  const Fate* fates = &work.fates[team.first_subgroup];
  const std::uint64_t* hashes = &work.hashes[team.first_subgroup];
  const std::size_t indexed = team.strangers ? leading_subgroups(team.size) : team.masks.size();
  for (std::size_t i = 0; i < indexed; ++i) {
    // A pair with an anonymous member recurs without end, and would swamp its bucket.
    if (team.strangers ? fates[i] != Fate::unrecorded : fates[i] == Fate::one_off) {
      one_offs.index(hashes[i], team.record, beside_others);
    }
  }
}

void SubgroupTable::write_one_offs(const SubgroupWork& work, const TeamWork& team, Stamp stamp,
                                   TimeMs played) {
  OneOffRecord& record = one_offs.record(team.record);
  record = {OneOffRecord::words_for(team.size, team.masks.size()),
            team.size,
            team.levels,
            static_cast<std::uint8_t>(team.strangers),
            stamp,
            played};
  std::copy_n(&work.members[team.first_member], team.size, record.members().begin());
  const SubgroupState* states = &work.states[team.first_subgroup];
  const Fate* fates = &work.fates[team.first_subgroup];
  OneOffState* stored = record.states();
  const std::size_t count = team.masks.size();
  for (std::size_t i = 0; i < count; ++i) {
    stored[i].mean = states[i].belief.mean;
    stored[i].variance =
        fates[i] == Fate::one_off ? states[i].belief.variance : OneOffState().variance;
    stored[i].extra = states[i].extra;
  }
}

void SubgroupTable::store(const MatchList& list, SubgroupWork& work, const StoreOptions& options) {
  // The index goes first: taking a lock waits for every earlier write, and the log's miss the
  // cache.
  if (options.beside_others) {
    const auto recent = one_offs.filter();
    for (const TeamWork& team : work.teams) {
      const auto hashes = std::span(work.hashes).subspan(team.first_subgroup, team.index_keys());
      for (const std::uint64_t hash : hashes) recent.prefetch(hash);
    }
  }
  for (const TeamWork& team : work.teams) {
    if (team.one_offs == 0) continue;
    prefetch(&one_offs.record(team.record),
             OneOffRecord::words_for(team.size, team.masks.size()) * sizeof(std::uint64_t));
    index_one_offs(work, team, options.beside_others);
  }
  EstablishedTable::UndoNumber undo = work.first_undo;
  for (const TeamWork& team : work.teams) {
    const Match& match = list.matches[team.match];
    if (team.one_offs > 0) write_one_offs(work, team, options.stamp, match.time);
    if (team.one_offs == team.masks.size()) continue;
    for (std::size_t i = 0; i < team.masks.size(); ++i) {
      const std::size_t at = team.first_subgroup + i;
      if (work.fates[at] == Fate::promoted) {
        established.insert(work.rows[at], work.hashes[at], work.key(team, i));
      } else if (work.fates[at] != Fate::established) {
        continue;
      }
      SubgroupState state = work.states[at];
      state.last_played = std::max(state.last_played, match.time);
      ++state.matches;
      if (options.keep_before_images) established.keep_before_image(work.rows[at], undo++);
      established.write(work.rows[at], {state, match.seq, options.stamp});
      if (options.list_changes)
        work.changes.push_back({team.match, team.team, team.masks[i], state});
    }
  }
}

}  // namespace teamskill
