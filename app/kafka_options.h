#pragma once

#include <string>
#include <vector>

#include "app/options.h"
#include "ratings/result.h"
#include "stream/kafka/settings.h"

namespace teamskill {

// The options of every command that talks to Kafka: -b, -X and -F, as in kcat.
struct KafkaOptions {
  void declare(Options& options);
  // Whether any of them was given.
  bool given() const { return !brokers.empty() || !file.empty() || !properties.empty(); }
  // Fails unless they name a broker.
  Result<KafkaSettings> settings() const;

  std::string brokers;
  std::string file;
  std::vector<std::string> properties;
};

}  // namespace teamskill
