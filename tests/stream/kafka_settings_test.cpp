#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "stream/kafka/client.h"
#include "stream/kafka/settings.h"

namespace teamskill {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Result<KafkaSettings> from_file(const std::string& text, const std::vector<std::string>& more = {},
                                const std::string& brokers = "") {
  const std::string path = testing::TempDir() +
                           testing::UnitTest::GetInstance()->current_test_info()->name() +
                           ".properties";
  std::ofstream(path) << text;
  auto settings = KafkaSettings::create(brokers, path, more);
  std::filesystem::remove(path);
  return settings;
}

std::string refusal(const std::string& assignment) {
  const auto settings = KafkaSettings::create("", "", {assignment});
  return settings ? "accepted" : settings.error().message;
}

TEST(KafkaSettings, TheCommandLineOverridesTheFileUnderEitherName) {
  const auto settings =
      from_file("# comment\r\n\r\nmetadata.broker.list=a:1\r\nlinger.ms = 7\r\nclient.id=x=y\r\n",
                {"queue.buffering.max.ms=9"}, "b:2");
  ASSERT_TRUE(settings);
  EXPECT_EQ(
      settings->properties(),
      (KafkaProperties{{"bootstrap.servers", "b:2"}, {"client.id", "x=y"}, {"linger.ms", "9"}}));
}

TEST(KafkaSettings, RefusesWhatWouldBreakAGuaranteeHoweverItIsSpelt) {
  for (const char* assignment :
       {"acks=1", "request.required.acks=0", "topic.request.required.acks=1",
        "topic.auto.offset.reset=latest", "enable.idempotence=false", "transactional.id=mine",
        "isolation.level=read_uncommitted", "enable.auto.commit=true", "partitioner=random"}) {
    EXPECT_THAT(refusal(assignment), HasSubstr("cannot be changed")) << assignment;
  }
  EXPECT_EQ(refusal("acks=all"), "accepted");
  EXPECT_EQ(refusal("topic.metadata.refresh.interval.ms=1000"), "accepted");
}

TEST(KafkaSettings, ErrorsNameThePlaceAndNeverASecret) {
  EXPECT_THAT(from_file("linger.ms=1\nhunter2\n").error().message,
              AllOf(HasSubstr(".properties:2"), Not(HasSubstr("hunter2"))));
  for (const char* assignment :
       {"sasl.password:hunter2=", "sasl.password hunter2", "sasl.pasword=hunter2",
        "sasl.jaas.config=Module password=\"hunter2\";"}) {
    EXPECT_THAT(refusal(assignment), AllOf(HasSubstr("-X"), Not(HasSubstr("hunter2"))));
  }
}

TEST(KafkaSettings, WhatLibrdkafkaSaysIsRedacted) {
  const auto settings = KafkaSettings::create("", "", {"sasl.password=hunter2"});
  ASSERT_TRUE(settings);
  const auto client = KafkaClient::create(*settings);
  ASSERT_TRUE(client);
  EXPECT_EQ(client->failure("log in", RD_KAFKA_RESP_ERR__AUTHENTICATION, "bad hunter2").message,
            "cannot log in: bad [redacted]");
}

}  // namespace
}  // namespace teamskill
