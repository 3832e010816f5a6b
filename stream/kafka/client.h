#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ratings/result.h"
#include "stream/kafka/handles.h"
#include "stream/kafka/settings.h"

namespace teamskill {

struct ClientRole {
  rd_kafka_type_t type = RD_KAFKA_PRODUCER;
  KafkaProperties defaults{};  // The user's settings override these,
  KafkaProperties fixed{};     // and these override the user's.
  std::function<void(rd_kafka_conf_t*)> customise{};
};

// One librdkafka instance. A thread of its own takes its errors and failed deliveries, so it needs
// no polling. Any thread may use it.
class KafkaClient {
 public:
  // Does not wait for a broker.
  static Result<KafkaClient> create(const KafkaSettings& settings, const ClientRole& role = {});
  KafkaClient(KafkaClient&&) noexcept;
  KafkaClient& operator=(KafkaClient&&) noexcept;
  ~KafkaClient();

  rd_kafka_t* get() const;
  Owned<rd_kafka_topic_t> topic(const std::string& name) const;

  // "Cannot <action>: <cause>". A timeout is explained by the last trouble with a connection.
  Error failure(std::string_view action, rd_kafka_resp_err_t code,
                std::string_view detail = {}) const;
  // The first record that could not be delivered.
  std::optional<Error> failed_delivery() const;
  // A broker has refused the credentials or the TLS handshake, which waiting will not cure.
  bool was_refused() const;

 private:
  struct State;
  explicit KafkaClient(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace teamskill
