#include "app/http/access.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/http/url.h"

namespace teamskill {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

Request post() {
  return {.method = "POST", .host = "127.0.0.1:8080", .content_type = "application/json"};
}

int status_of(const AccessPolicy& policy, const Request& request, bool writes = true) {
  return refusal(policy, request, writes).value_or(Response{}).status;
}

TEST(Access, WithoutATokenOnlyLoopbackTakesWrites) {
  EXPECT_EQ(status_of({.loopback = true}, post()), 200);
  EXPECT_EQ(status_of({.loopback = false}, post()), 403);
  EXPECT_EQ(status_of({.loopback = false}, post(), false), 200);
  Request empty_token = post();
  empty_token.authorization = "Bearer ";
  EXPECT_EQ(status_of({.loopback = false}, empty_token), 403);
}

TEST(Access, OnceSetTheTokenIsNeededOnEveryAddress) {
  for (const bool loopback : {true, false}) {
    const AccessPolicy policy{.loopback = loopback, .token = "sesame"};
    Request request = post();
    for (const char* wrong : {"", "sesame", "Bearer ", "Bearer sesam", "Bearer sesamesesame"}) {
      request.authorization = wrong;
      EXPECT_EQ(status_of(policy, request), 401) << wrong;
      EXPECT_EQ(status_of(policy, request, false), 200);
    }
    request.authorization = "bearer sesame";
    EXPECT_EQ(status_of(policy, request), 200);
  }
}

TEST(Access, AnotherSitesPageCannotPost) {
  Request request = post();
  for (const char* origin : {"https://other.example", "null", "http://127.0.0.1:3000"}) {
    request.origin = origin;
    EXPECT_EQ(status_of({}, request), 403) << origin;
    EXPECT_EQ(status_of({}, request, false), 403) << origin;
  }
  request.origin = "http://127.0.0.1:8080";
  EXPECT_EQ(status_of({}, request), 200);
  request.fetch_site = "same-site";
  EXPECT_EQ(status_of({}, request), 403);
}

TEST(Access, WritesRefuseTheTypesThatAFormCanSend) {
  Request request = post();
  for (const char* type : {"", "text/plain", "application/x-www-form-urlencoded",
                           "multipart/form-data; boundary=x", "text/plain; application/json"}) {
    request.content_type = type;
    EXPECT_EQ(status_of({}, request), 415) << type;
  }
  request.content_type = "Application/JSON; charset=utf-8";
  EXPECT_EQ(status_of({}, request), 200);
}

TEST(Access, ANameThatWasPointedAtLoopbackIsRefused) {
  const auto read_as = [](const AccessPolicy& policy, const char* host) {
    return status_of(policy, {.host = host}, false);
  };
  for (const char* host : {"localhost:8080", "LOCALHOST", "127.0.0.1", "[::1]:8080", ""}) {
    EXPECT_EQ(read_as({}, host), 200) << host;
  }
  for (const char* host : {"other.example:8080", "127.0.0.1.other.example", "localhost.example"}) {
    EXPECT_EQ(read_as({}, host), 403) << host;
  }
  EXPECT_EQ(read_as({.loopback = false}, "ratings.example"), 200);
  const AccessPolicy listed{.loopback = false, .allowed_hosts = {"ratings.example"}};
  EXPECT_EQ(read_as(listed, "Ratings.example:443"), 200);
  EXPECT_EQ(read_as(listed, "other.example"), 403);
}

TEST(Url, EveryByteSurvivesAsASegmentAndAsAValue) {
  std::string id;
  for (int byte = 0; byte < 256; ++byte) id += static_cast<char>(byte);
  const auto target = parse_target("/players/" + percent_encode(id) + "?id=" + percent_encode(id));
  EXPECT_THAT(target->segments, ElementsAre("players", id));
  EXPECT_THAT(target->query, ElementsAre(Pair("id", id)));
}

TEST(Url, APlusIsASpaceOnlyInTheQuery) {
  const auto target = parse_target("/a+b/?mode=a+b&&limit");
  EXPECT_THAT(target->segments, ElementsAre("a+b"));
  EXPECT_THAT(target->query, ElementsAre(Pair("limit", ""), Pair("mode", "a b")));
}

TEST(Url, RefusesABrokenEscape) {
  for (const char* target : {"/100%", "/%4", "/%zz", "/%-1", "/?a=%", "players", ""}) {
    EXPECT_FALSE(parse_target(target)) << target;
  }
}

}  // namespace
}  // namespace teamskill
