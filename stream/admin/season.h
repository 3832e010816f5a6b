// Reading the tables of closed seasons.
#pragma once

#include <cstddef>
#include <string_view>

#include "stream/admin/request.h"
#include "stream/service/checkpoint.h"
#include "stream/service/live_pool.h"

namespace teamskill {

[[nodiscard]] SeasonSummary summary_of(const SeasonTable& table);

[[nodiscard]] Result<SeasonPage, Refusal> season_page(const Committed& state, std::string_view name,
                                                      std::size_t offset, std::size_t limit);

}  // namespace teamskill
