#include <array>
#include <span>

#include "stream/load/arena.h"

namespace teamskill {
namespace {

// Open matchmaking in a shooter. Players with neighbouring numbers form circles of friends.
class RealisticArena final : public ArenaScenario {
 public:
  RealisticArena(const ArenaShape& size, const ScenarioOptions& options)
      : ArenaScenario(size, options.seed),
        party_share_(options.party_share),
        synergy_(options.synergy),
        experience_(shape.players) {}

  void reveal(PlayerNumber player, Truth& truth) const override {
    truth.skills.push_back({player, skill(player)});
    for (PlayerNumber other = player + 1; other < shape.players && are_friends(player, other);
         ++other) {
      truth.synergies.push_back({player, other, synergy(player, other)});
    }
  }

 private:
  enum Label : LabelIndex { slayer = 1, capture, control, red, blue, deaths, kills };
  struct Mode {
    LabelIndex label;
    double winning_score;
  };
  static constexpr std::array<Mode, 6> playlist{
      {{slayer, 50}, {slayer, 50}, {slayer, 50}, {capture, 5}, {control, 250}, {control, 250}}};
  static constexpr PlayerNumber circle_size = 5;
  // In rating points, on TrueSkill's scale.
  static constexpr double skill_deviation = 4;
  static constexpr double mode_deviation = 1;
  static constexpr double noise = 25.0 / 6;
  static constexpr double newcomer_handicap = 3;
  static constexpr double red_advantage = 0.7;
  static constexpr double draw_margin = 0.4;
  static constexpr double quit_chance = 0.005;

  static bool are_friends(PlayerNumber first, PlayerNumber second) {
    return first / circle_size == second / circle_size;
  }
  double skill(PlayerNumber player) const {
    return 25 + skill_deviation * trait(Trait::skill, player);
  }
  double synergy(PlayerNumber first, PlayerNumber second) const {
    const std::uint64_t pair = std::uint64_t{std::min(first, second)} * circle_size +
                               std::max(first, second) % circle_size;
    return synergy_ * trait(Trait::synergy, pair);
  }

  // Half of the players are there from the start, and the rest arrive over the first 80%.
  std::uint64_t population() const {
    const double progress = static_cast<double>(played) / static_cast<double>(shape.matches + 1);
    const double arrived = std::min(1.0, 0.5 + progress / 1.6) * static_cast<double>(shape.players);
    return std::min(shape.players, std::max(static_cast<std::uint64_t>(arrived),
                                            std::uint64_t{4} * shape.seats()));
  }

  void seat_team(MatchList& list, const Team& team, std::uint64_t population) {
    const std::size_t full = team.first_seat + team.size;
    std::uint16_t parties = 0;
    while (list.seats.size() < full) {
      const std::size_t leader_seat = list.seats.size();
      const PlayerNumber leader = seat(list, draw(population)).player;
      if (!dice.chance(party_share_)) continue;
      for (PlayerNumber step = 1; step < circle_size && list.seats.size() < full; ++step) {
        const PlayerNumber mate = leader - leader % circle_size + (leader + step) % circle_size;
        // Some friends come along far more often than others.
        if (mate < population && !seated[mate] && dice.chance(1.0 / (step * step))) {
          seat(list, mate);
        }
      }
      if (list.seats.size() == leader_seat + 1) continue;
      ++parties;
      for (Seat& member : std::span(list.seats).subspan(leader_seat)) member.party = parties;
    }
  }

  double perform(MatchList& list, Seat& seat, LabelIndex mode) {
    std::uint8_t& matches = experience_[seat.player];
    double performance =
        skill(seat.player) - newcomer_handicap * 10 / (10 + matches) +
        mode_deviation * trait(Trait::mode, std::uint64_t{seat.player} * 4 + mode) +
        noise * dice.normal();
    if (matches < 255) ++matches;

    seat.first_stat = static_cast<std::uint32_t>(list.stats.size());
    seat.stat_count = 2;
    for (const auto& [name, slope] : {std::pair{deaths, -0.3}, std::pair{kills, 0.5}}) {
      const double count = 12 + slope * (performance - 25) + 3 * dice.normal();
      list.stats.push_back({name, static_cast<float>(std::max(0.0, std::floor(count)))});
    }
    if (shape.team_size > 1 && dice.chance(quit_chance)) {
      seat.quit = true;
      seat.weight = static_cast<double>(5 + dice.below(5)) / 10;
      performance *= seat.weight;
    }
    return performance;
  }

  double team_synergy(std::span<const Seat> seats) {
    members_.clear();
    for (const Seat& member : seats) members_.push_back(member.player);
    std::ranges::sort(members_);
    double sum = 0;
    for (auto first = members_.begin(); first != members_.end(); ++first) {
      for (auto second = first + 1; second != members_.end() && are_friends(*first, *second);
           ++second) {
        sum += synergy(*first, *second);
      }
    }
    return sum;
  }

  // The winner reaches the mode's target, and the others fall short by their lack of performance.
  void keep_score(MatchList& list, double winning_score) const {
    const double rout = 20 * std::sqrt(shape.team_size);
    const Team* ahead = nullptr;
    for (const std::uint16_t index : finish) {
      Team& team = list.teams[index];
      const double gap = (performances[finish[0]] - performances[index]) / rout;
      team.score = std::floor(winning_score / (1 + gap + gap * gap));
      if (ahead != nullptr) {
        team.score = team.rank == ahead->rank
                         ? ahead->score
                         : std::max(0.0, std::min(team.score, ahead->score - 1));
      }
      ahead = &team;
    }
  }

  void contest(MatchList& list) override {
    if (list.labels.size() == 1) {
      list.labels = {"", "slayer", "capture", "control", "red", "blue", "deaths", "kills"};
    }
    const Mode& mode = playlist[dice.below(playlist.size())];
    list.matches[0].mode = mode.label;
    for (const Team& team : list.teams) {
      seat_team(list, team, population());
      double performance = team_synergy(list.seats_of(team));
      for (Seat& member : std::span(list.seats).subspan(team.first_seat)) {
        performance += perform(list, member, mode.label);
      }
      performances.push_back(performance);
    }
    if (shape.teams == 2) {
      const std::uint64_t first = dice.below(2);
      list.teams[first].side = red;
      list.teams[1 - first].side = blue;
      performances[first] += red_advantage;
    }
    rank(list, draw_margin * std::sqrt(shape.team_size) * 2 / shape.teams);
    keep_score(list, mode.winning_score * std::ceil(shape.teams / 2.0));
  }

  double party_share_;
  double synergy_;
  std::vector<std::uint8_t> experience_;  // By player: matches played, up to 255.
  std::vector<PlayerNumber> members_;
};

}  // namespace

std::unique_ptr<Scenario> make_realistic_arena(const ArenaShape& size,
                                               const ScenarioOptions& options) {
  return std::make_unique<RealisticArena>(size, options);
}

}  // namespace teamskill
