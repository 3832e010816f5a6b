#include "metrics/probe.h"

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <thread>
#include <vector>

#include "metrics/exposition.h"
#include "tests/metrics/duels.h"

namespace teamskill {
namespace {

using testing::HasSubstr;

constexpr std::array<std::string_view, 2> reasons{"invalid", "conflict"};

std::string text_of(const PoolProbe& probe) { return prometheus_text(std::array{probe.figures()}); }

TEST(Probe, SeriesExistAtZeroFromTheStart) {
  const std::string text = text_of(PoolProbe("p", {"elo"}, reasons));
  for (const std::string_view series :
       {R"(matches_total{pool="p",result="rated"})",
        R"(matches_total{pool="p",result="duplicate"})",
        R"(rejections_total{pool="p",reason="conflict"})", R"(latency_seconds_count{pool="p"})",
        R"(log_loss{pool="p",model="elo"})", R"(pool_state{pool="p",state="rating"})"}) {
    EXPECT_THAT(text, HasSubstr("\nteamskill_" + std::string(series) + " 0\n"));
  }
}

TEST(Probe, CountsWhatItIsTold) {
  PoolProbe probe("p", {"elo"}, reasons);
  probe.matches_rated(std::array{-1.0, 0.01, 7000.0});
  probe.duplicates_dropped(2);
  probe.match_rejected("invalid");
  probe.matches_scored(0, std::array{duel(0.75, First::wins), duel(0.75, First::loses)});

  const std::string text = text_of(probe);
  for (const std::string_view line :
       {R"(result="rated"} 3)", R"(result="duplicate"} 2)", R"(result="rejected"} 1)",
        R"(reason="invalid"} 1)", R"(latency_seconds_bucket{pool="p",le="0.001"} 1)",
        R"(latency_seconds_bucket{pool="p",le="3600"} 2)",
        R"(latency_seconds_bucket{pool="p",le="+Inf"} 3)", R"(_accuracy{pool="p",model="elo"} 0.5)",
        R"(favourite_expected_wins_total{pool="p",model="elo"} 1.5)"}) {
    EXPECT_THAT(text, HasSubstr(std::string(line) + "\n"));
  }
}

TEST(Probe, PoolsShareOneFamilyAndTheirNamesStayText) {
  const std::string text = prometheus_text(std::array{
      PoolProbe("a\"\nb", {"elo"}, reasons).figures(), PoolProbe("c", {"elo"}, reasons).figures()});
  EXPECT_EQ(text.find("# TYPE teamskill_seq "), text.rfind("# TYPE teamskill_seq "));
  EXPECT_THAT(text, HasSubstr(R"(teamskill_seq{pool="a\"\nb"} 0)"));
}

TEST(Probe, RecentFiguresForgetOldMatchesAndTotalsDoNot) {
  PoolProbe probe("p", {"elo"}, reasons);
  probe.matches_scored(0, std::vector(500, duel(0.6, First::loses)));
  probe.matches_scored(0, std::vector(recent_matches_max, duel(0.6, First::wins)));
  const ModelFigures model = probe.figures().models.front();
  EXPECT_EQ(model.recent.matches, recent_matches_max);
  EXPECT_EQ(model.recent.accuracy, 1);
  EXPECT_EQ(model.total.matches, recent_matches_max + 500);
}

TEST(Probe, AModelThatStaysKeepsItsFigures) {
  PoolProbe probe("p", {"elo", "glicko"}, reasons);
  probe.matches_scored(1, std::array{duel(0.6, First::wins)});
  probe.models_changed({"glicko", "trueskill"});
  EXPECT_EQ(probe.figures().models[0].recent.matches, 1U);
  EXPECT_EQ(probe.figures().models[1].recent.matches, 0U);
}

TEST(DurationHistogram, QuantilesInterpolateOverWhatIsNew) {
  DurationHistogram durations;
  durations.add(30);
  const DurationHistogram earlier = durations;
  for (int count = 0; count < 10; ++count) durations.add(0.007);
  EXPECT_DOUBLE_EQ(durations.since(earlier).quantile_seconds(0.5), 0.0075);
  EXPECT_GT(durations.quantile_seconds(0.99), 10);
}

TEST(ThreadsProbe, LosesNoCountWhileItIsRead) {
  PoolProbe probe("p", {"elo"}, reasons);
  std::jthread writer([&] {
    for (int count = 0; count < 500; ++count) probe.match_rejected("invalid");
  });
  for (int count = 0; count < 500; ++count) {
    probe.match_rejected("conflict");
    const PoolFigures figures = probe.figures();
    ASSERT_EQ(figures.rejected,
              figures.rejections.at("invalid") + figures.rejections.at("conflict"));
  }
  writer.join();
  EXPECT_EQ(probe.figures().rejected, 1000U);
}

}  // namespace
}  // namespace teamskill
