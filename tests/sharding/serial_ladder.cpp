#include "tests/sharding/serial_ladder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/sharding/random_matches.h"

namespace teamskill {
namespace {

template <typename State>
Standings::Rating rating_of(const State& state, Seq seq) {
  return {state.belief.mean, state.belief.variance, state.matches, state.last_played, seq};
}

class SerialLadder {
 public:
  SerialLadder(const std::string& model, const SubgroupBudget& budget)
      : model_(model_named(model)), budget_(budget) {}

  void rate(const MatchList& one) {
    const Match& match = one.matches.front();
    std::vector<PlayerRows> anonymous(one.seats.size());
    std::vector<PlayerState*> players;
    for (const Seat& seat : one.seats) {
      PlayerRows& row =
          seat.player == anonymous_player ? anonymous[players.size()] : players_[seat.player];
      if (row.size() == 0) {
        row.resize(1, player_row_bytes(model_->traits()));
        row[0].last_played = no_time;
        model_->start(row[0]);
      }
      players.push_back(&row[0]);
    }
    std::vector<std::vector<SubgroupState>> states(one.teams.size());
    std::vector<TeamSubgroups> subgroups;
    for (const Team& team : one.teams) {
      const auto masks =
          subgroup_masks(team.size, rated_levels(model_->traits().subgroups, one.teams, team));
      auto& found = states[subgroups.size()];
      for (const MemberMask mask : masks) {
        const auto held = subgroups_.find(members(one, team, mask));
        found.push_back(held == subgroups_.end() ? SubgroupState{} : held->second.state);
      }
      subgroups.push_back({masks, found.data()});
    }
    std::vector<LabelNumbers> labels;
    vocabulary_ = Vocabulary::number(vocabulary_, one, labels);
    std::vector<std::byte> lesson(model_->traits().lesson_bytes);
    const std::uint32_t first = 0;
    const bool plain = model_->traits().subgroups.kind == SubgroupRule::Kind::none;
    model_->rate({&one,
                  {&first, 1},
                  players.data(),
                  plain ? nullptr : subgroups.data(),
                  labels.data(),
                  nullptr,
                  nullptr,
                  lesson.data()});
    model_->learn(lesson);

    for (PlayerState* player : players) {
      player->seq = match.seq;
      player->last_played = match.time;
      ++player->matches;
    }
    for (std::size_t t = 0; t < one.teams.size(); ++t) store(one, one.teams[t], subgroups[t]);
    if (++matches_ - epoch_ == std::clamp<std::uint64_t>(epoch_ / 32, 8, 1024)) end_epoch();
  }

  Standings standings() const {
    Standings standings;
    for (const auto& [player, row] : players_)
      standings.players[player] = rating_of(row[0], row[0].seq);
    for (const auto& [key, held] : subgroups_) {
      if (held.established) standings.established[key] = rating_of(held.state, held.seq);
    }
    return standings;
  }

 private:
  struct Held {
    SubgroupState state;
    Seq seq = 0;
    std::uint64_t epoch = 0;
    bool established = false;
  };

  static std::vector<Seat> seats(const MatchList& list, const Team& team, MemberMask mask) {
    std::vector<Seat> chosen;
    for (std::size_t i = 0; i < team.size; ++i) {
      if (mask == whole_team || (mask >> i & 1U) != 0) chosen.push_back(list.seats_of(team)[i]);
    }
    return chosen;
  }
  static std::vector<PlayerNumber> members(const MatchList& list, const Team& team,
                                           MemberMask mask) {
    std::vector<PlayerNumber> key;
    for (const Seat& seat : seats(list, team, mask)) key.push_back(seat.player);
    return key;
  }
  static std::uint64_t room(std::size_t members) { return (members + 5) / 6; }

  void store(const MatchList& one, const Team& team, const TeamSubgroups& subgroups) {
    bool any_one_off = false;
    for (std::size_t i = 0; i < subgroups.masks.size(); ++i) {
      const auto key = members(one, team, subgroups.masks[i]);
      if (key.back() == anonymous_player) continue;
      const auto chosen = seats(one, team, subgroups.masks[i]);
      const bool party =
          std::ranges::all_of(chosen, [](const Seat& seat) { return seat.party == 1; });
      Held held{subgroups.states[i], one.matches[0].seq, epoch_, party || subgroups_.contains(key)};
      held.state.last_played = one.matches[0].time;
      ++held.state.matches;
      subgroups_[key] = held;
      any_one_off |= !held.established;
    }
    if (any_one_off) one_off_room_[epoch_] += subgroups.masks.size() - 1 + room(team.size);
  }

  // Drops the oldest epochs until at most `keep` is left. Returns the first epoch that survives.
  static std::uint64_t drop_oldest(std::map<std::uint64_t, std::uint64_t>& room,
                                   std::uint64_t budget, std::uint64_t keep) {
    std::uint64_t total = 0;
    for (const auto& epoch : room) total += epoch.second;
    std::uint64_t floor = 0;
    if (total <= budget) return floor;
    for (; total > keep; room.erase(room.begin())) {
      total -= room.begin()->second;
      floor = room.begin()->first + 1;
    }
    return floor;
  }

  void end_epoch() {
    model_->end_epoch();
    std::map<std::uint64_t, std::uint64_t> established_room;
    for (const auto& [key, held] : subgroups_) {
      if (held.established) established_room[held.epoch] += room(key.size());
    }
    const std::uint64_t floor = drop_oldest(established_room, budget_.established,
                                            budget_.established - budget_.established / 8);
    one_off_room_.erase(one_off_room_.begin(), one_off_room_.lower_bound(floor));
    const std::uint64_t one_off_floor =
        std::max(floor, drop_oldest(one_off_room_, budget_.one_off, budget_.one_off));
    std::erase_if(subgroups_, [&](const auto& entry) {
      return entry.second.epoch < (entry.second.established ? floor : one_off_floor);
    });
    epoch_ = matches_;
  }

  std::unique_ptr<Model> model_;
  SubgroupBudget budget_;
  std::shared_ptr<const Vocabulary> vocabulary_ = std::make_shared<Vocabulary>();
  std::map<PlayerNumber, PlayerRows> players_;
  std::map<std::vector<PlayerNumber>, Held> subgroups_;
  std::map<std::uint64_t, std::uint64_t> one_off_room_;
  std::uint64_t matches_ = 0;
  std::uint64_t epoch_ = 0;
};

}  // namespace

std::unique_ptr<Model> model_named(const std::string& name) {
  return std::move(*make_model({name, {}, {}}));
}

Standings rate_serially(const std::string& model, const MatchList& list,
                        const SubgroupBudget& budget) {
  SerialLadder ladder(model, budget);
  for (std::size_t i = 0; i < list.matches.size(); ++i) ladder.rate(slice(list, i, 1));
  return ladder.standings();
}

Standings standings_of(const LadderSnapshot& ladder) {
  Standings standings;
  ladder.for_each_player([&](PlayerNumber player, const PlayerState& row) {
    standings.players[player] = rating_of(row, row.seq);
  });
  ladder.for_each_established_subgroup(
      [&](std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq) {
        const std::vector key(members.begin(), members.end());
        EXPECT_TRUE(standings.established.emplace(key, rating_of(state, seq)).second);
      });
  return standings;
}

void expect_same(const Standings& got, const Standings& wanted) {
  EXPECT_EQ(got.players, wanted.players);
  EXPECT_EQ(got.established, wanted.established);
}

void feed(Ladder& ladder, const MatchList& list, std::size_t begin, std::size_t end,
          std::size_t batch, Workers& workers) {
  Rated rated;
  for (; begin < end; begin += batch) {
    ladder.rate(slice(list, begin, std::min(batch, end - begin)), Detail::none, rated, workers);
  }
}

}  // namespace teamskill
