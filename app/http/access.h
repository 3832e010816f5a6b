// Who may ask what of the service.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/http/message.h"

namespace teamskill {

struct AccessPolicy {
  bool loopback = true;                         // Only this machine can connect.
  std::string token = {};                       // Once it is set, every write needs it.
  std::vector<std::string> allowed_hosts = {};  // Names of the service besides localhost.
};

// TEAMSKILL_TOKEN, or empty.
[[nodiscard]] std::string token_from_environment();
// With the token, and the comma-separated names in TEAMSKILL_ALLOWED_HOSTS.
[[nodiscard]] AccessPolicy policy_from_environment(bool loopback);

// Refuses what a page from another site could make a browser send, and writes without authority.
[[nodiscard]] std::optional<Response> refusal(const AccessPolicy& policy, const Request& request,
                                              bool writes);

}  // namespace teamskill
