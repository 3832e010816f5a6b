#pragma once

#include <string_view>

#include "metrics/score_windows.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

// One record of the metrics topic, with no line end. A figure that no match defines is null.
void append_metrics_window(TextBuffer& out, std::string_view model, const ScoreWindow& window);

}  // namespace teamskill
