#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"

namespace teamskill {

using KafkaProperties = std::map<std::string, std::string>;

// What the user asked of the Kafka clients, checked once for all of them.
class KafkaSettings {
 public:
  // `file` (which may be empty) and `assignments` hold `key=value` pairs. Assignments override the
  // file, and `brokers` overrides both. A property that librdkafka does not know, or that would
  // break a guarantee, is refused. No error repeats a secret.
  static Result<KafkaSettings> create(const std::string& brokers, const std::string& file,
                                      const std::vector<std::string>& assignments);

  const KafkaProperties& properties() const { return properties_; }
  std::string get(const std::string& key, const std::string& otherwise) const;
  // Empty if none were given.
  std::string brokers() const { return get("bootstrap.servers", ""); }
  // The text with every password and key masked. Whatever librdkafka says passes through here.
  std::string redact(std::string_view text) const;

 private:
  Status set(std::string_view assignment, std::string_view place);

  KafkaProperties properties_;
  std::vector<std::string> secrets_;
};

}  // namespace teamskill
