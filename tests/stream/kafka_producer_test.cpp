#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>

#include "stream/kafka/producer.h"

namespace teamskill {
namespace {

TEST(Producer, StopsTakingRecordsOnceOneIsNotDelivered) {
  const auto no_brokers = KafkaSettings::create("", "", {});
  auto producer = Producer::create(*no_brokers, {.fixed = {{"delivery.timeout.ms", "50"},
                                                           {"queue.buffering.max.messages", "1"}}});
  ASSERT_TRUE(producer) << producer.error().message;
  const auto topic = producer->client().topic("matches");
  const auto send = [&] {
    rd_kafka_message_t record = outgoing_record("key", "value");
    return producer->send(topic.get(), {&record, 1}, Producer::Values::copied);
  };
  std::ignore = send();
  const Status second = send();  // It has room only once the first has failed.
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().message, ::testing::HasSubstr("timed out"));
}

}  // namespace
}  // namespace teamskill
