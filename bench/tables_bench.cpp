// The tables and the scheduler with no decoding: 4v4 matches among players drawn uniformly.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "sharding/ladder.h"
#include "sharding/roster.h"

namespace teamskill {
namespace {

constexpr std::size_t batch_matches = 1024;
constexpr std::size_t team_size = 4;

class MatchDealer {
 public:
  explicit MatchDealer(PlayerNumber players) : players_(players) {
    for (std::uint32_t match = 0; match < batch_matches; ++match) {
      const auto first_seat = static_cast<std::uint32_t>(list.seats.size());
      list.matches.push_back({0, 0, 2 * match, first_seat, 2, 2 * team_size});
      list.teams.push_back({first_seat, team_size, 0, no_label, 1});
      list.teams.push_back({first_seat + std::uint32_t{team_size}, team_size, 1, no_label, 2});
      list.seats.resize(first_seat + 2 * team_size);
    }
  }

  void deal() {
    for (Match& match : list.matches) {
      match.seq = ++seq_;
      const auto seats = std::span(list.seats).subspan(match.first_seat, match.seat_count);
      for (auto seat = seats.begin(); seat != seats.end();) {
        seat->player = random_() % players_;
        if (std::ranges::find(seats, seat->player, &Seat::player) == seat) ++seat;
      }
      std::ranges::sort(seats.first(team_size), {}, &Seat::player);
      std::ranges::sort(seats.last(team_size), {}, &Seat::player);
    }
  }

  MatchList list;

 private:
  PlayerNumber players_;
  std::mt19937_64 random_{1};
  Seq seq_ = 0;
};

void tables_name_look_up(benchmark::State& state) {
  const auto players = static_cast<PlayerNumber>(state.range(0));
  const auto name_of = [](PlayerNumber player) {
    return std::to_string(2'533'274'000'000'000 + player);
  };
  Roster roster;
  for (PlayerNumber player = 0; player < players; ++player) roster.enroll(name_of(player));
  MatchDealer dealer(players);
  std::vector<Seat>& seats = dealer.list.seats;
  std::vector<std::string> texts(seats.size());
  std::vector<PlayerName> names(seats.size());
  while (state.KeepRunningBatch(static_cast<std::int64_t>(seats.size()))) {
    state.PauseTiming();
    dealer.deal();
    for (std::size_t i = 0; i < seats.size(); ++i) {
      texts[i] = name_of(std::exchange(seats[i].player, unnumbered_player));
      names[i] = player_name(texts[i]);
    }
    state.ResumeTiming();
    roster.look_up(names, seats);
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(tables_name_look_up)->Arg(20)->Arg(1'000'000);

// Schedule, fetch, rate and store.
void tables_rate(benchmark::State& state, const char* model) {
  Ladder ladder(std::move(*make_model({model, {}, {}})));
  MatchDealer dealer(static_cast<PlayerNumber>(state.range(0)));
  const auto workers = make_workers(1);
  Rated rated;
  while (state.KeepRunningBatch(batch_matches)) {
    state.PauseTiming();
    dealer.deal();
    state.ResumeTiming();
    ladder.rate(dealer.list, Detail::none, rated, *workers);
  }
  state.SetItemsProcessed(state.iterations());
}

// Long enough to fill the one-off share and start evicting.
const auto populations = [](auto* benchmark) {
  benchmark->Arg(20)->Arg(1'000'000)->Iterations(2'000'000);
};
BENCHMARK_CAPTURE(tables_rate, trueskill, "trueskill")->Apply(populations);
BENCHMARK_CAPTURE(tables_rate, allk_ev, "trueskill:allk-ev")->Apply(populations);
BENCHMARK_CAPTURE(tables_rate, chemistry, "chemistry")->Apply(populations);

}  // namespace
}  // namespace teamskill
