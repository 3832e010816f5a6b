#pragma once

#include <optional>
#include <string_view>

namespace teamskill {

// The content of a file under app/web or app/report, named by its path from app/, such as
// "web/index.html". The build compiles these files in, so the program needs nothing beside it.
[[nodiscard]] std::optional<std::string_view> embedded_file(std::string_view path);

}  // namespace teamskill
