// The default model on generated histories, through the engine.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "metrics/scores.h"
#include "sharding/ladder.h"
#include "stream/backtest/held_history.h"
#include "stream/load/scenario.h"

namespace teamskill {
namespace {

using Settings = std::map<std::string, std::string>;

std::span<Team> teams_of(MatchList& list, const Match& match) {
  return std::span(list.teams).subspan(match.first_team, match.team_count);
}

std::span<Seat> seats_of(MatchList& list, const Team& team) {
  return std::span(list.seats).subspan(team.first_seat, team.size);
}

MatchList history_of(const ScenarioOptions& options) {
  const auto scenario = make_scenario(options);
  MatchList history;
  MatchList next;
  for (Seq seq = 1; seq <= options.matches; ++seq) {
    (*scenario)->play(next);
    next.matches[0].seq = seq;
    next.matches[0].time = static_cast<TimeMs>(seq) * 600'000;
    for (const Team& team : next.teams) std::ranges::sort(seats_of(next, team), {}, &Seat::player);
    history.labels = next.labels;
    copy_match(next, next.matches[0], history);
  }
  return history;
}

struct Rating {
  explicit Rating(const MatchList& list, const Settings& settings = {})
      : ladder(std::move(*make_model({.settings = settings}))) {
    ladder.rate(list, Detail::full, rated, *make_workers(1));
    score_matches(list, rated.forecasts, scores);
  }

  // Over the second half.
  double log_loss() const {
    ScoreSums sums;
    sums.add(std::span(scores).subspan(scores.size() / 2));
    return sums.log_loss();
  }

  double gain(std::size_t seat) const {
    return rated.after[seat].belief.mean - rated.before[seat].mean;
  }

  std::vector<double> forecast(const MatchList& list, std::size_t index) const {
    const MatchForecast& match = rated.forecasts.matches[index];
    std::vector numbers{match.quality, match.draw_probability, match.first_outperforms};
    for (std::size_t team = 0; team < list.matches[index].team_count; ++team) {
      const TeamForecast& each = rated.forecasts.teams[list.matches[index].first_team + team];
      numbers.insert(numbers.end(), {each.win_probability, each.strength, each.chemistry});
    }
    return numbers;
  }

  Ladder ladder;
  Rated rated;
  std::vector<MatchScore> scores;
};

TEST(Chemistry, NoForecastSeesItsOwnOrALaterOutcome) {
  using Change = void (*)(MatchList&, Team&);
  const std::map<std::string, Change> changes{
      {"result", [](MatchList&, Team& team) { team.rank = -team.rank; }},
      {"score", [](MatchList&, Team& team) { team.score *= 7; }},
      {"statistics",
       [](MatchList& list, Team& team) {
         list.stats[list.seats[team.first_seat].first_stat].value += 40;
       }},
      {"quit", [](MatchList& list, Team& team) {
         Seat& seat = list.seats[team.first_seat];
         seat.quit = !seat.quit;
         seat.weight = 1;
       }}};
  for (const std::uint64_t teams : {2, 3}) {
    const MatchList history =
        history_of({.matches = 140, .players = 150, .teams = teams, .team_size = 3});
    const Rating original(history);
    // The first, a middle and the last match of an epoch.
    for (const std::size_t first_changed : {96, 99, 103}) {
      for (const auto& [name, change] : changes) {
        SCOPED_TRACE(name + " from match " + std::to_string(first_changed));
        MatchList changed = history;
        for (const Match& match : std::span(changed.matches).subspan(first_changed)) {
          for (Team& team : teams_of(changed, match)) change(changed, team);
        }
        const Rating other(changed);
        for (std::size_t match = 0; match <= first_changed; ++match) {
          ASSERT_EQ(other.forecast(changed, match), original.forecast(history, match)) << match;
        }
        EXPECT_NE(other.forecast(changed, 139), original.forecast(history, 139));
      }
    }
  }
}

TEST(Chemistry, RecoversPlantedSynergies) {
  const ScenarioOptions options{
      .matches = 6000, .players = 100, .team_size = 3, .party_share = 0.6, .synergy = 4};
  const MatchList history = history_of(options);
  Rating rating(history);
  EXPECT_LT(rating.log_loss(), Rating(history, {{"synergy", "off"}}).log_loss() - 0.01);

  Truth truth;
  const auto scenario = make_scenario(options);
  for (PlayerNumber player = 0; player < 100; ++player) (*scenario)->reveal(player, truth);
  const auto snapshot = rating.ladder.snapshot();
  double products = 0;
  double planted_squares = 0;
  double found_squares = 0;
  int pairs = 0;
  for (const TrueSynergy& planted : truth.synergies) {
    const std::array members{planted.first, planted.second};
    const SubgroupState found = snapshot->established_subgroups(members, 2).front().first;
    if (found.matches < 30) continue;
    ++pairs;
    products += planted.synergy * found.belief.mean;
    planted_squares += planted.synergy * planted.synergy;
    found_squares += found.belief.mean * found.belief.mean;
  }
  EXPECT_GT(pairs, 50);
  EXPECT_GT(products / std::sqrt(planted_squares * found_squares), 0.75);
}

TEST(Chemistry, SynergyCostsNothingWhereThereIsNone) {
  const MatchList history = history_of(
      {.matches = 6000, .players = 100, .team_size = 3, .party_share = 0.6, .synergy = 0});
  // The log loss of 3,000 matches has a standard error twenty times this.
  EXPECT_LT(Rating(history).log_loss(), Rating(history, {{"synergy", "off"}}).log_loss() + 0.0005);
}

TEST(Chemistry, WinnersNeverFallLosersNeverRiseAndQuittersAlwaysFall) {
  MatchList history = history_of({.matches = 2000, .players = 200});
  const Rating rating(history);
  int winning_quitters = 0;
  for (const Match& match : history.matches) {
    const std::span<const Team> teams = history.teams_of(match);
    for (std::size_t team = 0; team < 2; ++team) {
      const double lead = teams[1 - team].rank - teams[team].rank;
      for (std::size_t member = 0; member < teams[team].size; ++member) {
        const std::size_t seat = teams[team].first_seat + member;
        if (history.seats[seat].quit) {
          winning_quitters += lead > 0 ? 1 : 0;
          ASSERT_LT(rating.gain(seat), 0);
          ASSERT_LT(conservative_rating(rating.rated.after[seat].belief),
                    conservative_rating(rating.rated.before[seat]));
        } else if (lead != 0) {
          ASSERT_GT(lead * rating.gain(seat), 0) << match.seq;
        }
      }
    }
  }
  EXPECT_GT(winning_quitters, 0);
}

TEST(Chemistry, QuittingExcusesStrangersButNotTheQuitterOrTheirParty) {
  double excused = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    MatchList history = history_of({.seed = seed, .matches = 100, .players = 60});
    const std::span<Team> teams = teams_of(history, history.matches.back());
    teams[0].rank = 2;
    teams[1].rank = 1;
    for (const Team& team : teams) {
      for (Seat& seat : seats_of(history, team)) seat.quit = false, seat.weight = 1, seat.party = 0;
    }
    const std::size_t quitter = teams[0].first_seat;
    history.seats[quitter].party = history.seats[quitter + 1].party = 1;
    const Rating stayed(history);
    history.seats[quitter].quit = true;
    const Rating left(history);
    const auto after = [](const Rating& rating, std::size_t seat) {
      return rating.rated.after[seat].belief.mean;
    };
    EXPECT_LE(after(left, quitter), after(stayed, quitter)) << seed;
    EXPECT_LE(after(left, quitter + 1), after(stayed, quitter + 1)) << seed;
    EXPECT_GE(after(left, quitter + 2), after(stayed, quitter + 2)) << seed;
    excused += after(left, quitter + 2) - after(stayed, quitter + 2);
  }
  EXPECT_GT(excused, 0.5);
}

TEST(Chemistry, ThePopulationDoesNotInflate) {
  for (const std::uint64_t players : {40, 2000}) {
    Rating rating(history_of({.matches = 4000, .players = players}));
    double sum = 0;
    const auto snapshot = rating.ladder.snapshot();
    snapshot->for_each_player(
        [&](PlayerNumber, const PlayerState& player) { sum += player.belief.mean; });
    EXPECT_NEAR(sum / static_cast<double>(snapshot->totals().players), 25, 1.5) << players;
  }
}

TEST(Chemistry, AMarginThatContradictsTheRanksIsIgnored) {
  MatchList contradicted = history_of({.matches = 300, .players = 60});
  MatchList unscored = contradicted;
  for (std::size_t team = 200; team < 400; ++team) {
    contradicted.teams[team].score = 100 * contradicted.teams[team].rank;
    unscored.teams[team].score = no_score;
  }
  EXPECT_EQ(Rating(contradicted).ladder.totals().checksum,
            Rating(unscored).ladder.totals().checksum);
}

TEST(Chemistry, TheUnitsOfScoresAndStatisticsDoNotMatter) {
  const MatchList history = history_of({.matches = 1000, .players = 100});
  const double log_loss = Rating(history).log_loss();
  EXPECT_LT(log_loss, Rating(history, {{"margin", "off"}}).log_loss() - 0.001);
  EXPECT_LT(log_loss, Rating(history, {{"statistics", "off"}}).log_loss() - 0.003);
  for (const double scale : {1e-20, 1e20}) {
    MatchList scaled = history;
    for (Team& team : scaled.teams) team.score = (team.score - 1000) * scale;
    for (Stat& stat : scaled.stats) stat.value = static_cast<float>((1000 - stat.value) * scale);
    EXPECT_NEAR(Rating(scaled).log_loss(), log_loss, 0.0005) << scale;
  }
}

TEST(Chemistry, MeaninglessScoresAndStatisticsAreTunedOut) {
  MatchList history = history_of({.matches = 4000, .players = 200});
  std::mt19937 random(1);
  for (Team& team : history.teams)
    team.score = std::ldexp(1, static_cast<int>(random() % 40)) * (2 - team.rank);
  for (Stat& stat : history.stats) stat.value = static_cast<float>(random() % 100);
  const Rating without(history, {{"margin", "off"}, {"statistics", "off"}});
  const Rating fixed(history, {{"self_tuning", "0"}});
  const double log_loss = Rating(history).log_loss();
  EXPECT_LT(log_loss, without.log_loss() + 0.005);
  EXPECT_LT(log_loss, fixed.log_loss() - 0.005);
}

TEST(Chemistry, NoTimesAndOneConstantTimeAreTheSameAndNearlyAsGood) {
  MatchList history = history_of({.matches = 1000, .players = 100});
  const double timed = Rating(history).log_loss();
  for (Match& match : history.matches) match.time = no_time;
  const double timeless = Rating(history).log_loss();
  for (Match& match : history.matches) match.time = ms_per_day;
  EXPECT_EQ(Rating(history).log_loss(), timeless);
  EXPECT_NEAR(timeless, timed, 0.01);
}

// Equal players, where only the side and the head count matter: 40% of the matches are drawn, and
// `favoured` wins 80% of the rest.
void expect_to_learn(void (*favour)(MatchList&, Team& favoured, Team& other)) {
  MatchList history = history_of({.kind = ScenarioKind::uniform, .matches = 3000, .players = 100});
  history.labels = {"", "home"};
  std::mt19937 random(2);
  std::vector<std::size_t> favoured;
  for (const Match& match : history.matches) {
    const std::span<Team> teams = teams_of(history, match);
    const std::size_t first = random() % 2;
    const auto dice = random() % 100;
    teams[1 - first].rank = 2;
    teams[first].rank = dice < 40 ? 2 : (dice < 88 ? 1 : 3);
    favour(history, teams[first], teams[1 - first]);
    favoured.push_back(match.first_team + first);
  }
  const Rating rating(history);
  double wins = 0;
  double draws = 0;
  for (std::size_t match = 2500; match < 3000; ++match) {
    wins += rating.rated.forecasts.teams[favoured[match]].win_probability / 500;
    draws += rating.rated.forecasts.matches[match].draw_probability / 500;
  }
  EXPECT_NEAR(wins, 0.48, 0.03);
  EXPECT_NEAR(draws, 0.4, 0.03);
}

TEST(Chemistry, LearnsTheDrawRateAndASidesAdvantage) {
  expect_to_learn([](MatchList&, Team& favoured, Team&) { favoured.side = 1; });
}

TEST(Chemistry, LearnsWhatAMissingPlayerCosts) {
  expect_to_learn(
      [](MatchList& list, Team&, Team& other) { list.seats[other.first_seat].weight = 0; });
}

TEST(Chemistry, APlayerKeepsTheirLatestTenModesAndEachStartsFromTheirOverallSkill) {
  MatchList history =
      history_of({.kind = ScenarioKind::uniform, .matches = 12, .players = 100, .team_size = 1});
  history.labels = {""};
  for (Match& match : history.matches) {
    match.mode = static_cast<LabelIndex>(history.labels.size());
    history.labels.push_back(std::to_string(match.seq));
    history.seats[match.first_seat].player = 0;
    history.seats[match.first_seat + 1].player = static_cast<PlayerNumber>(match.seq);
    history.teams[match.first_team].rank = 0;
  }
  const Rating rating(history);
  const PlayerState& player = rating.rated.after[history.matches.back().first_seat];
  std::vector<ModeSkill> skills;
  rating.ladder.model().mode_skills(player, player.last_played, skills);
  ASSERT_EQ(skills.size(), 10);
  for (std::size_t slot = 0; slot < skills.size(); ++slot) {
    EXPECT_EQ(skills[slot].mode, 12 - slot);
    EXPECT_EQ(skills[slot].matches, 1);
    EXPECT_GT(skills[slot].belief.mean, player.belief.mean);
    EXPECT_LT(skills[slot].belief.mean, player.belief.mean + 1);
  }
  EXPECT_GT(player.belief.mean, 35);
}

TEST(Chemistry, ARowsModeSkillsDoNotDependOnWhatWasLearnedSince) {
  const Rating rating(history_of({.matches = 300, .players = 60}));
  const PlayerState& player = rating.rated.after[800];
  std::vector<ModeSkill> learned;
  std::vector<ModeSkill> fresh;
  rating.ladder.model().mode_skills(player, player.last_played, learned);
  (*make_model({}))->mode_skills(player, player.last_played, fresh);
  EXPECT_EQ(learned.at(0).belief.mean, fresh.at(0).belief.mean);
  EXPECT_EQ(learned.at(0).belief.variance, fresh.at(0).belief.variance);
  EXPECT_GT(learned.at(0).belief.variance, player.belief.variance);
}

TEST(Chemistry, IdleTimeWidensARatingUpToANewcomers) {
  const Rating rating(history_of({.matches = 300, .players = 60}));
  const PlayerState& player = rating.rated.after[rating.rated.after.size() - 1];
  const auto variance_after = [&](TimeMs days) {
    return rating.ladder.model().aged(player, player.last_played + days * ms_per_day).variance;
  };
  EXPECT_EQ(variance_after(-5), player.belief.variance);
  EXPECT_GT(variance_after(365), variance_after(30));
  EXPECT_GT(variance_after(30), player.belief.variance);
  EXPECT_DOUBLE_EQ(variance_after(3'000'000), 625.0 / 9);
}

TEST(Chemistry, RefusesDamagedKnowledgeAndKeepsItsOwn) {
  const Rating rating(history_of({.matches = 100, .players = 60}));
  const auto model = make_model({});
  const std::string fresh = (*model)->learned();
  std::string damaged = rating.ladder.model().learned();
  damaged[damaged.size() / 2] ^= 1;
  EXPECT_FALSE((*model)->restore(damaged));
  EXPECT_FALSE((*model)->restore(damaged.substr(0, 40)));
  EXPECT_EQ((*model)->learned(), fresh);
}

}  // namespace
}  // namespace teamskill
