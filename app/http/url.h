// Request targets. Any bytes can be one segment of a path or one value in a query.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"

namespace teamskill {

// Escapes all but letters, digits and "-._~".
[[nodiscard]] std::string percent_encode(std::string_view text);

// "/v1/pools/POOL" and then `rest`, such as "/matches".
[[nodiscard]] std::string pool_target(std::string_view pool, std::string_view rest);

using Query = std::map<std::string, std::string, std::less<>>;

struct RequestTarget {
  std::vector<std::string> segments;  // Split before decoding, so one may hold a slash.
  Query query;
};

[[nodiscard]] Result<RequestTarget> parse_target(std::string_view raw);

}  // namespace teamskill
