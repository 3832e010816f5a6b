// The files of app/web, which the build compiles in.
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "app/embedded_files.h"
#include "app/http/routes.h"

namespace teamskill {
namespace {

constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
});

// The page loads only its own files, runs no inline script, and cannot turn a string into markup.
constexpr std::string_view content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

Response web_file(const std::string& name) {
  const std::optional<std::string_view> content = embedded_file("web/" + name);
  for (const auto& [extension, type] : types) {
    if (!content || !name.ends_with(extension)) continue;
    return {.content_type = std::string(type),
            .body = std::string(*content),
            .headers = {{"Content-Security-Policy", std::string(content_security_policy)}}};
  }
  return problem(404, "not_found", "there is no such file");
}

}  // namespace

Result<Response> get_page(Call& /*call*/) { return web_file("index.html"); }

Result<Response> get_asset(Call& call) { return web_file("assets/" + call.id); }

Result<Response> get_openapi(Call& /*call*/) {
  const auto part = [](std::string_view name) {
    return nlohmann::ordered_json::parse(embedded_file(name).value_or(""));
  };
  nlohmann::ordered_json description = part("web/openapi/paths.json");
  description["components"] = part("web/openapi/components.json");
  return Response{.body = description.dump(2) + '\n'};
}

}  // namespace teamskill
