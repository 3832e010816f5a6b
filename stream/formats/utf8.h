#pragma once

#include <string_view>

namespace teamskill {

[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

}  // namespace teamskill
