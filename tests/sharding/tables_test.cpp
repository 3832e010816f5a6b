#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>

#include "sharding/recent_index.h"
#include "sharding/roster.h"
#include "sharding/tag_index.h"
#include "sharding/vocabulary.h"
#include "sharding/waves.h"
#include "tests/sharding/random_matches.h"

namespace teamskill {
namespace {

RC_GTEST_PROP(TagIndex, KeepsKeysApartWhateverTheirHashes,
              (const std::vector<std::uint8_t>& keys)) {
  // Three hashes for all keys, at the end of the table so that runs wrap around.
  const auto hash = [](std::uint32_t key) { return 0xFFFF'FFFF - key % 3 * 0x0080'0000; };
  TagIndex index;
  std::set<std::uint32_t> held;
  for (const std::uint32_t key : keys) {
    held.insert(key % 32).second ? index.insert(hash(key % 32), key % 32)
                                 : (held.erase(key % 32), index.erase(hash(key % 32), key % 32));
  }
  for (int round = 0; round < 2; ++round, index.grow()) {
    for (std::uint32_t key = 0; key < 32; ++key) {
      RC_ASSERT(index.find(hash(key), [&](std::uint32_t row) { return row == key; }) ==
                (held.contains(key) ? key : TagIndex::absent));
    }
  }
}

TEST(TagIndex, GuessesEveryRowThoughALineOverflows) {
  TagIndex index;
  constexpr std::uint32_t rows = 20;  // Hashes this small all have the first line for their home.
  for (std::uint32_t row = 0; row < rows; ++row) {
    EXPECT_EQ(index.guess(row), TagIndex::absent);
    index.insert(row, row);
  }
  index.erase(3, 3);
  for (std::uint32_t row = 0; row < rows; ++row) {
    EXPECT_EQ(index.guess(row), row == 3 ? TagIndex::absent : row);
  }
}

TEST(RecentIndex, FindsExactlyTheUnexpiredThoughTheyAllCollide) {
  constexpr std::uint64_t start = std::uint64_t{1} << 40;
  constexpr std::uint64_t window = 30;
  RecentIndex index;
  index.reset(window, start);
  for (std::uint64_t head = start; head < start + 500; ++head) {
    const std::uint64_t tail = std::max(start, head + 1 - window);
    index.expire_before(tail);
    index.insert(7, head);
    for (std::uint64_t sought = start; sought <= head; ++sought) {
      ASSERT_EQ(index.find(7, [&](std::uint64_t at) { return at == sought; }).has_value(),
                sought >= tail);
    }
  }
  EXPECT_FALSE(index.room_for(1, start + (std::uint64_t{1} << 32)));
}

TEST(Roster, TellsApartNamesWithOneHash) {
  Roster roster;
  const std::vector<PlayerName> names{{"ana", 3, 99}, {"bo", 2, 99}};
  MatchList list;
  add_match(list, {{unnumbered_player}, {unnumbered_player}}, 1);
  roster.enroll(names, list);
  std::vector<Seat> seats(2);
  roster.look_up(names, seats);
  EXPECT_EQ(seats[0].player, 0U);
  EXPECT_EQ(seats[1].player, 1U);
}

TEST(Roster, SearchesAListThatGrowsByAnyStep) {
  Roster roster;
  std::vector<std::string> texts(300);
  std::vector<PlayerName> names(texts.size());
  std::vector<PlayerNumber> expected(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i] = std::string(i % 30, 'x') + std::to_string(i);
    names[i] = player_name(texts[i]);
    expected[i] = i % 3 == 0 ? unnumbered_player : roster.enroll(texts[i]);
  }
  expected[7] = anonymous_player;  // Though the roster has that name.
  for (std::size_t step = 1; step <= 40; ++step) {
    std::vector<Seat> seats(names.size());
    seats[7].player = anonymous_player;
    Roster::Search search(roster);
    for (std::size_t size = 0; size < names.size(); size += step) {
      search.advance(std::span(names).first(size), std::span(seats).first(size));
    }
    search.finish(names, seats);
    EXPECT_TRUE(std::ranges::equal(seats, expected, {}, &Seat::player)) << "step " << step;
  }
}

TEST(Roster, AnErasedNameReturnsAsANewcomer) {
  for (const std::string& name : {std::string("ana"), std::string(id_bytes_max, 'a')}) {
    Roster roster;
    roster.erase(roster.enroll(name));
    EXPECT_EQ(roster.name(0), "");
    EXPECT_EQ(roster.find(name), unnumbered_player);
    EXPECT_EQ(roster.enroll(name), 1U);
    EXPECT_EQ(roster.name(1), name);
  }
}

TEST(Roster, AppendsStoredNamesWithTheirGapsAndRefusesARepeat) {
  Roster roster;
  EXPECT_TRUE(roster.append(std::vector<std::string_view>{"ana", "", "", "bo"}));
  EXPECT_EQ(roster.find("bo"), 3U);
  EXPECT_FALSE(roster.append(std::vector<std::string_view>{"ana"}));
}

TEST(LabelSet, CountsLabelsPastItsLimitAsAbsent) {
  LabelSet labels;
  for (std::size_t i = 1; i <= label_numbers_max; ++i) EXPECT_EQ(labels.add(std::to_string(i)), i);
  EXPECT_EQ(labels.add("one more"), 0);
  EXPECT_EQ(labels.add("7"), 7);
}

TEST(Waves, HoldEachPlayerOnceAndInOrder) {
  Waves waves;
  // Enough rounds of one long chain for the wave numbers to wrap around.
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const MatchList list = random_matches({.seed = seed,
                                           .matches = 900,
                                           .players = 300,
                                           .team_sizes = {1},
                                           .one_busy_player = seed % 2 == 0});
    waves.schedule(list, 0, list.matches.size());
    std::map<PlayerNumber, std::pair<std::size_t, std::uint32_t>> last;
    std::size_t scheduled = 0;
    for (std::size_t wave = 0; wave < waves.size(); ++wave) {
      scheduled += waves[wave].size();
      for (const std::uint32_t match : waves[wave]) {
        for (const Seat& seat : list.seats_of(list.matches[match])) {
          const auto [earlier, first] = last.try_emplace(seat.player);
          ASSERT_TRUE(first || (earlier->second.first < wave && earlier->second.second < match));
          earlier->second = {wave, match};
        }
      }
    }
    ASSERT_EQ(scheduled, list.matches.size());
  }
}

}  // namespace
}  // namespace teamskill
