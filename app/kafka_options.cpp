#include "app/kafka_options.h"

namespace teamskill {

void KafkaOptions::declare(Options& options) {
  options.add({"-b,--brokers", &brokers, "Kafka's bootstrap brokers, as HOST:PORT[,HOST:PORT...]"});
  options.add({"-X,--kafka-property", &properties, "A librdkafka property, as KEY=VALUE"});
  options.add({"-F,--kafka-config", &file,
               "A file of librdkafka properties, one KEY=VALUE a line; the place for passwords"});
}

Result<KafkaSettings> KafkaOptions::settings() const {
  auto settings = KafkaSettings::create(brokers, file, properties);
  if (settings && settings->brokers().empty()) {
    return Error{"no Kafka broker is named: add --brokers HOST:PORT"};
  }
  return settings;
}

}  // namespace teamskill
