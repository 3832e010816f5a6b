#include "stream/kafka/request_watch.h"

#include <gtest/gtest.h>

#include <initializer_list>

namespace teamskill {
namespace {

using std::chrono::milliseconds;

RequestWatch::Verdict transact(RequestWatch& watch, std::initializer_list<int> additions_at_ms,
                               int commits = 1) {
  const RequestWatch::Clock::time_point start;
  for (const int at : additions_at_ms) {
    watch.request_sent(RequestWatch::add_partitions_api, start + milliseconds(at));
  }
  for (int i = 0; i < commits; ++i) watch.request_sent(RequestWatch::end_transaction_api, start);
  return watch.transaction_ended();
}

TEST(RequestWatch, SeesACommitThatWasSentTwice) {
  RequestWatch watch;
  EXPECT_FALSE(transact(watch, {0}).commit_was_resent);
  EXPECT_FALSE(transact(watch, {0}).commit_was_resent);
  EXPECT_TRUE(transact(watch, {0}, 2).commit_was_resent);
}

TEST(RequestWatch, PausesLongerOnlyWhileTransactionsAreRefused) {
  RequestWatch watch;
  const auto shortest = transact(watch, {0}).pause;
  EXPECT_EQ(transact(watch, {100, 102, 104}).pause, shortest);  // More partitions, no refusal.
  EXPECT_GT(transact(watch, {0, 21}).pause, shortest);
  for (int i = 0; i < 50; ++i) EXPECT_LE(transact(watch, {0, 21}).pause, milliseconds(10));
  for (int i = 0; i < 1000; ++i) transact(watch, {0});
  EXPECT_EQ(transact(watch, {0}).pause, shortest);
}

}  // namespace
}  // namespace teamskill
