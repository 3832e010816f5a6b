#include "app/http/access.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "stream/formats/words.h"

namespace teamskill {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return value == nullptr ? "" : value;
}

// Takes as long wherever the first wrong byte is, so that timing gives nothing away.
bool equals_secret(std::string_view offered, std::string_view secret) {
  std::size_t difference = offered.size() ^ secret.size();
  for (std::size_t at = 0; at < offered.size(); ++at) {
    difference |= static_cast<unsigned char>(offered[at] ^ secret[at % secret.size()]);
  }
  return difference == 0;
}

bool has_token(const AccessPolicy& policy, const Request& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view header = request.authorization;
  return !policy.token.empty() && lower_case(header.substr(0, scheme.size())) == scheme &&
         equals_secret(header.substr(scheme.size()), policy.token);
}

// A site can point its own name at this machine, and is then same-origin with the service. It
// cannot do that with localhost or with an address.
bool is_own_host(const AccessPolicy& policy, std::string_view host) {
  if (!policy.loopback && policy.allowed_hosts.empty()) return true;
  if (host.starts_with('[')) return true;
  const std::string name = lower_case(host.substr(0, host.find(':')));
  return name.find_first_not_of("0123456789.") == std::string::npos || name == "localhost" ||
         name.ends_with(".localhost") || std::ranges::count(policy.allowed_hosts, name) > 0;
}

bool is_from_another_site(const Request& request) {
  // A page cannot set Sec-Fetch-Site, and unlike Host it survives a reverse proxy.
  if (!request.fetch_site.empty()) return request.fetch_site != "same-origin";
  return !request.origin.empty() && request.origin != "http://" + request.host &&
         request.origin != "https://" + request.host;
}

std::optional<Response> write_refusal(const AccessPolicy& policy, const Request& request) {
  if (policy.token.empty() && !policy.loopback) {
    return problem(403, "token_not_set",
                   "writes are off: on an address other than loopback, start the service with "
                   "TEAMSKILL_TOKEN set and send that as a bearer token");
  }
  if (!policy.token.empty() && !has_token(policy, request)) {
    Response response = problem(401, "unauthorized",
                                "writes need the service's TEAMSKILL_TOKEN, sent as the header "
                                "Authorization: Bearer TOKEN");
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
    return response;
  }
  // No form can send these types, and a script must first ask for a leave that is never given.
  if (const std::string type = media_type(request.content_type);
      type != json_type && type != json_lines_type) {
    return problem(415, "unsupported_media_type",
                   "writes need Content-Type: application/json or application/x-ndjson");
  }
  return std::nullopt;
}

}  // namespace

std::string token_from_environment() { return environment("TEAMSKILL_TOKEN"); }

AccessPolicy policy_from_environment(bool loopback) {
  AccessPolicy policy{.loopback = loopback, .token = token_from_environment()};
  std::istringstream names(lower_case(environment("TEAMSKILL_ALLOWED_HOSTS")));
  for (std::string name; std::getline(names >> std::ws, name, ',');) {
    policy.allowed_hosts.push_back(name.substr(0, name.find_first_of(": ")));
  }
  return policy;
}

std::optional<Response> refusal(const AccessPolicy& policy, const Request& request, bool writes) {
  if (!is_own_host(policy, request.host) && !has_token(policy, request)) {
    return problem(403, "unknown_host",
                   "the service does not answer to the name \"" + request.host +
                       "\": use its address, or list the name in TEAMSKILL_ALLOWED_HOSTS");
  }
  if (request.method == "POST" && is_from_another_site(request)) {
    return problem(403, "cross_origin", "pages from other sites may not post to the service");
  }
  return writes ? write_refusal(policy, request) : std::nullopt;
}

}  // namespace teamskill
