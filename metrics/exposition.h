#pragma once

#include <span>
#include <string>
#include <string_view>

#include "metrics/probe.h"

namespace teamskill {

inline constexpr std::string_view prometheus_content_type =
    "text/plain; version=0.0.4; charset=utf-8";

// The body of `GET /metrics`.
[[nodiscard]] std::string prometheus_text(std::span<const PoolFigures> pools);

}  // namespace teamskill
