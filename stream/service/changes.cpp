#include "stream/service/changes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <numeric>

#include "stream/records/player_record.h"
#include "stream/service/batch_output.h"

namespace teamskill {
namespace {

constexpr std::size_t rows_at_once = 4096;
constexpr std::size_t transaction_bytes = 4 << 20;

// Rows can be compared as bytes only if the same bytes mean the same record.
bool rows_compare(const LadderSnapshot& one, const LadderSnapshot& other) {
  return one.model().traits().name == other.model().traits().name &&
         one.vocabulary()->modes.names() == other.vocabulary()->modes.names();
}

std::string members_key(std::span<const PlayerNumber> members) {
  return {reinterpret_cast<const char*>(members.data()), members.size_bytes()};
}

class Publication {
 public:
  Publication(PoolContext& context, Committer& committer, Committed state)
      : context_(context), committer_(committer), state_(std::move(state)) {}

  Attempt<> run() {
    add_players();
    add_subgroups();
    send(true);
    return outcome_;
  }

 private:
  void add_players() {
    const PoolSnapshot& now = *state_.snapshot;
    PlayerWriter writer(now.ladder().model(), *now.ladder().vocabulary(), now.totals.revision);
    for_each_changed_player(state_.published.get(), now,
                            [&](PlayerNumber player, const PlayerState*, const PlayerState* row) {
                              const std::string name = outcome_ ? now.roster->name(player) : "";
                              if (name.empty()) return;
                              TextBuffer& value = add(Topic::skills, name);
                              if (row != nullptr) writer.append_json(value, name, *row);
                            });
  }

  void add_subgroups() {
    const PoolSnapshot& now = *state_.snapshot;
    boost::unordered_flat_map<std::string, std::pair<SubgroupState, Seq>> old;
    if (state_.published && outcome_) {
      state_.published->ladder().for_each_established_subgroup(
          [&](auto members, const SubgroupState& state, Seq seq) {
            old.try_emplace(members_key(members), state, seq);
          });
    }
    MemberNames names;
    now.ladder().for_each_established_subgroup([&](auto members, const SubgroupState& state,
                                                   Seq seq) {
      if (const auto found = old.find(members_key(members)); found != old.end()) {
        using Bits = std::array<std::byte, sizeof state>;
        const bool same = std::bit_cast<Bits>(found->second.first) == std::bit_cast<Bits>(state) &&
                          found->second.second == seq;
        old.erase(found);
        if (same) return;
      }
      if (!outcome_ || !names.find(*now.roster, members)) return;
      append_subgroup(add(Topic::subgroups, names.key()), names.sorted(), state, seq,
                      now.totals.revision);
    });

    std::vector<PlayerNumber> members;
    for (const auto& [key, gone] : old) {
      members.resize(key.size() / sizeof(PlayerNumber));
      std::memcpy(members.data(), key.data(), key.size());
      if (outcome_ && names.find(*now.roster, members)) add(Topic::subgroups, names.key());
    }
  }

  TextBuffer& add(Topic topic, std::string_view key) {
    if (records_.bytes() >= transaction_bytes) send(false);
    return records_.add(topic, key);
  }

  void send(bool last) {
    if (outcome_ && context_.draining) outcome_ = passing_fault("the service is shutting down");
    RecordBuffer records = std::exchange(records_, {});
    if (!outcome_) return;
    outcome_ = committer_.commit_through(
        committer_.push({.command = {Note{last}}, .records = std::move(records)}));
  }

  PoolContext& context_;
  Committer& committer_;
  Committed state_;
  RecordBuffer records_;
  Attempt<> outcome_ = done;
};

}  // namespace

void for_each_changed_player(const PoolSnapshot* before, const PoolSnapshot& after,
                             const PlayerChangeVisit& visit) {
  const auto rated_in = [&](const PoolSnapshot* snapshot) {
    std::vector<bool> rated(
        std::max(after.totals.roster_size, before ? before->totals.roster_size : 0));
    if (snapshot == nullptr) return rated;
    snapshot->ladder().for_each_player([&](PlayerNumber player, const PlayerState&) {
      if (player < rated.size()) rated[player] = true;
    });
    return rated;
  };
  const std::vector<bool> was_rated = rated_in(before);
  const std::vector<bool> is_rated = rated_in(&after);
  const bool comparable = before != nullptr && rows_compare(before->ladder(), after.ladder());

  std::vector<PlayerNumber> players;
  for (std::size_t first = 0; first < is_rated.size(); first += rows_at_once) {
    players.resize(std::min(rows_at_once, is_rated.size() - first));
    std::iota(players.begin(), players.end(), static_cast<PlayerNumber>(first));
    const PlayerRows old_rows =
        before != nullptr ? before->ladder().players(players) : PlayerRows();
    const PlayerRows new_rows = after.ladder().players(players);
    for (std::size_t row = 0; row < players.size(); ++row) {
      const PlayerState* was = was_rated[first + row] ? &old_rows[row] : nullptr;
      const PlayerState* is = is_rated[first + row] ? &new_rows[row] : nullptr;
      const bool same = was == nullptr || is == nullptr
                            ? was == is
                            : comparable && std::memcmp(was, is, new_rows.row_bytes()) == 0;
      if (!same) visit(players[row], was, is);
    }
  }
}

Attempt<> publish_changes(PoolContext& context, Committer& committer) {
  // An earlier try may have left notes in the queue, and its last would end this one.
  TEAMSKILL_TRY(committer.flush());
  auto state = committer.begin_publication();
  TEAMSKILL_TRY(state);
  if (!state->has_value()) return done;
  return Publication(context, committer, std::move(**state)).run();
}

}  // namespace teamskill
