#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "app/embedded_files.h"
#include "app/http/routes.h"
#include "stream/admin/request.h"
#include "stream/formats/words.h"

namespace teamskill {
namespace {

nlohmann::json description() {
  nlohmann::json all = nlohmann::json::parse(embedded_file("web/openapi/paths.json").value_or(""));
  all["components"] =
      nlohmann::json::parse(embedded_file("web/openapi/components.json").value_or(""));
  return all;
}

TEST(OpenApi, DescribesExactlyTheRoutesAndWhichNeedTheToken) {
  using Operation = std::tuple<std::string, std::string, bool>;
  std::set<Operation> served;
  for (const Route& route : routes()) {
    served.emplace(route.path, lower_case(route.method), route.kind == Route::Kind::write);
  }
  std::set<Operation> described;
  const nlohmann::json paths = description()["paths"];
  for (const auto& [path, operations] : paths.items()) {
    for (const auto& [method, operation] : operations.items()) {
      described.emplace(path, method, operation.contains("security"));
    }
  }
  EXPECT_EQ(described, served);
}

TEST(OpenApi, ListsTheAdminActions) {
  const nlohmann::json action = description()["components"]["parameters"]["action"];
  EXPECT_EQ(action["schema"]["enum"].get<std::set<std::string>>(),
            std::set<std::string>(admin_actions.begin(), admin_actions.end()));
}

TEST(OpenApi, EveryReferenceResolves) {
  const nlohmann::json all = description();
  const nlohmann::json leaves = all.flatten();
  for (const auto& [place, value] : leaves.items()) {
    if (!place.ends_with("/$ref")) continue;
    EXPECT_TRUE(all.contains(nlohmann::json::json_pointer(value.get<std::string>().substr(1))))
        << place;
  }
}

}  // namespace
}  // namespace teamskill
