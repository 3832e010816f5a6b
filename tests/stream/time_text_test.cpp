#include "stream/formats/time_text.h"

#include <gtest/gtest.h>

#include <ctime>
#include <random>

#include "stream/formats/words.h"

namespace teamskill {
namespace {

std::string reread(std::string_view text, DateOrder order = DateOrder::unknown) {
  const std::optional<TimeMs> time = parse_time(text, order);
  return time ? format_time(*time) : "unreadable";
}

TEST(TimeText, ReadsOneMomentInEverySpelling) {
  for (const char* text : {"2026-05-01T16:00:00Z",
                           "2026-05-01t16:00:00z",
                           "2026-05-01T16:00:00",
                           "2026-05-01 16:00",
                           "2026-05-01T12:00:00-04:00",
                           "2026-05-01T12:00:00-0400",
                           "2026-05-01 12:00:00 -0400",
                           "2026-05-01 18:00:00+02",
                           "2026-05-01T21:30:00+05:30",
                           "2026-05-01 16:00:00 UTC",
                           "2026-05-01 16:00:00 +0000 UTC",
                           "2026-05-01T16:00:00.000999Z",
                           "20260501T160000Z",
                           "2026/5/1 4:00 PM",
                           "1.5.2026 16:00",
                           "1 May 2026 16:00",
                           "01-May-26 16:00",
                           "May 1, 2026, 4:00:00 pm",
                           "Fri, 01 May 2026 16:00:00 GMT",
                           "1777651200",
                           "1777651200000",
                           "1.7776512e9"}) {
    EXPECT_EQ(reread(text), "2026-05-01T16:00:00Z") << text;
  }
}

TEST(TimeText, ReadsDatesFractionsAndEdges) {
  EXPECT_EQ(reread("1872-11-30"), "1872-11-30T00:00:00Z");
  EXPECT_EQ(reread("20240229"), "2024-02-29T00:00:00Z");
  EXPECT_EQ(reread("2026-05-01T16:00:00.5Z"), "2026-05-01T16:00:00.500Z");
  EXPECT_EQ(reread("2026-05-01 12:05 AM"), "2026-05-01T00:05:00Z");
  EXPECT_EQ(reread("2016-12-31T23:59:60Z"), "2017-01-01T00:00:00Z");
  EXPECT_EQ(reread("-0.001"), "1969-12-31T23:59:59.999Z");
  EXPECT_EQ(reread("01/02/2024", DateOrder::day_first), "2024-02-01T00:00:00Z");
  EXPECT_EQ(reread("01/02/2024", DateOrder::month_first), "2024-01-02T00:00:00Z");
}

TEST(TimeText, RefusesWhatIsNoTime) {
  for (const char* text :
       {"", "yesterday", "01/02/2024", "2023-02-29", "2026-13-01", "2026-05", "2026-05-01T",
        "2026-05-01T24:00:00Z", "2026-05-01T12:60:00Z", "2026-05-01T12:00:00+25:00",
        "2026-05-01T12:00:00Zx", "2026-05-01 12:00 EST", "2026-05-01 13:00 PM", "0000-01-01",
        "1777651200000000", "1e300", "nan"}) {
    EXPECT_EQ(reread(text), "unreadable") << text;
  }
}

TEST(TimeText, AgreesWithTheCLibrary) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::time_t seconds =
        std::uniform_int_distribution<std::time_t>(-30'000'000'000, time_max / 1000)(random);
    std::tm parts{};
    std::string expected(20, ' ');
    std::strftime(expected.data(), 21, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    ASSERT_EQ(format_time(seconds * 1000), expected);
    ASSERT_EQ(parse_time(expected), seconds * 1000);
  }
}

TEST(Numbers, FollowTheDecimalMarkAndNeverGuess) {
  constexpr NumberStyle comma{.decimal_mark = ','};
  EXPECT_EQ(parse_number("-1.5e2"), -150);
  EXPECT_EQ(parse_number("+3"), 3);
  EXPECT_EQ(parse_number("1,234,567"), 1'234'567);
  EXPECT_EQ(parse_number("1,234.5"), 1234.5);
  EXPECT_EQ(parse_number("1.234,5", comma), 1234.5);
  EXPECT_EQ(parse_number("1 234,5", comma), 1234.5);
  EXPECT_EQ(parse_number("0,5"), 0.5);
  EXPECT_EQ(parse_number("0.125", comma), 0.125);
  EXPECT_EQ(parse_number("1,234", {.sure = true}), 1234);
  EXPECT_EQ(parse_number("1,234"), std::nullopt);
  EXPECT_EQ(parse_number("1.234", comma), std::nullopt);
  for (const char* text : {"", "-", "inf", "nan", "1e16", "0x10", "1,2,3", "1 2", "3 goals"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace teamskill
