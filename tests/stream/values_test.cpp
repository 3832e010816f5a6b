#include "stream/records/values.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>

#include "stream/load/dice.h"

namespace teamskill {
namespace {

std::string printed(double value) {
  TextBuffer text;
  append_number(text, value);
  return std::string(text.view());
}

std::string standard_fixed(auto value) {
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr};
}

std::string quoted_json(std::string_view text) {
  TextBuffer out;
  append_json_string(out, text);
  return std::string(out.view());
}

std::string csv_cell(std::string_view text) {
  TextBuffer out;
  append_csv_text(out, text);
  return std::string(out.view());
}

TEST(Numbers, HaveTheDigitsOfToCharsAtEveryExponentOfTheQuickRange) {
  Dice dice(1);
  for (int exponent = -8; exponent < 52; ++exponent) {
    const double least = std::ldexp(1, exponent);
    for (const double edge : {least, std::nextafter(least, 1e300), std::nextafter(2 * least, 0)}) {
      ASSERT_EQ(printed(edge), standard_fixed(edge));
    }
    for (int trial = 0; trial < 2000; ++trial) {
      // Few mantissa bits make exact ties between two last digits likely.
      const int bits = 1 + static_cast<int>(dice.below(52));
      const double value =
          -least * (1 + std::ldexp(static_cast<double>(dice.bits() >> (64 - bits)), -bits));
      ASSERT_EQ(printed(value), standard_fixed(value));
    }
  }
}

TEST(Numbers, FloatsHaveThemToo) {
  Dice dice(1);
  std::array<char, value_room_bytes> text{};
  for (int exponent = -8; exponent < 23; ++exponent) {
    for (int trial = 0; trial < 2000; ++trial) {
      const auto mantissa = static_cast<float>(trial < 2 ? trial : dice.below(1 << 23));
      const float value = std::ldexp(-1 - std::ldexp(mantissa, -23), exponent);
      ASSERT_EQ(std::string(text.data(), put_number(text.data(), value)), standard_fixed(value));
    }
  }
}

TEST(Numbers, ShortDecimalsAndTheirNeighboursStayExact) {
  for (int thousandths = 4; thousandths <= 20'000; ++thousandths) {
    const double value = thousandths / 1000.0;
    for (const double near : {value, std::nextafter(value, 0), std::nextafter(value, 1e9)}) {
      ASSERT_EQ(printed(near), standard_fixed(near));
    }
  }
  EXPECT_EQ(printed(25), "25");
  EXPECT_EQ(printed(1e15), "1000000000000000");
  EXPECT_EQ(printed(0), "0");
}

TEST(Numbers, AnyDoubleReadsBackAndFitsTheBound) {
  Dice dice(2);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto value = std::bit_cast<double>(dice.bits());
    if (!std::isfinite(value)) continue;
    const std::string text = printed(value);
    ASSERT_EQ(std::strtod(text.c_str(), nullptr), value) << text;
    ASSERT_LE(text.size(), value_bytes_max);
  }
}

TEST(Numbers, WhatJsonCannotSpellIsNull) {
  EXPECT_EQ(printed(std::numeric_limits<double>::quiet_NaN()), "null");
  EXPECT_EQ(printed(-std::numeric_limits<double>::infinity()), "null");
}

RC_GTEST_PROP(JsonString, AnyBytesGiveValidJsonWithinTheirRoom, (const std::string& bytes)) {
  const std::string text = quoted_json(bytes);
  RC_ASSERT(nlohmann::json::accept(text));
  RC_ASSERT(text.size() <= json_string_room(bytes.size()));
}

TEST(JsonString, ValidTextReadsBack) {
  const std::string text = std::string("名前 \"a\\b\" 😀\n\t\x01\x7f") + '\0';
  EXPECT_EQ(nlohmann::json::parse(quoted_json(text)), text);
}

TEST(JsonString, EachByteThatIsNotUtf8IsReplaced) {
  EXPECT_EQ(quoted_json("a\xFFz"), "\"a\uFFFDz\"");
  EXPECT_EQ(quoted_json("\xED\xA0\x80"), "\"\uFFFD\uFFFD\uFFFD\"");  // A surrogate.
  EXPECT_EQ(quoted_json("\xC0\xA2"), "\"\uFFFD\uFFFD\"");            // An overlong quote.
  EXPECT_EQ(quoted_json("\xE5\""), "\"\uFFFD\\\"\"");
}

TEST(CsvText, NoCellStartsAFormula) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("+x"), "'+x");
  EXPECT_EQ(csv_cell("-x"), "'-x");
  EXPECT_EQ(csv_cell("@SUM(A1,B1)"), "\"'@SUM(A1,B1)\"");
  EXPECT_EQ(csv_cell("\t=1"), "\"'\t=1\"");
  EXPECT_EQ(csv_cell(" =1"), "\"' =1\"");
  EXPECT_EQ(csv_cell("a\"b"), "\"a\"\"b\"");
  EXPECT_EQ(csv_cell("a=b"), "a=b");
}

TEST(CsvText, TheGuardComesOffAndAnIdsOwnApostropheStays) {
  for (const std::string_view id : {"=x", "'=x", "''-", "'tis", "'", "x"}) {
    EXPECT_EQ(without_formula_guard(csv_cell(id)), id);
  }
}

}  // namespace
}  // namespace teamskill
