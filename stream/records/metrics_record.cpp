#include "stream/records/metrics_record.h"

#include <utility>

#include "stream/records/values.h"

namespace teamskill {

void append_metrics_window(TextBuffer& out, std::string_view model, const ScoreWindow& window) {
  const Scorecard& card = window.scorecard;
  out.append(R"({"model":)");
  append_json_string(out, model);
  for (const auto& [key, count] :
       {std::pair{R"(,"from_seq":)", window.from_seq}, std::pair{R"(,"to_seq":)", window.to_seq},
        std::pair{R"(,"matches":)", window.rated}, std::pair{R"(,"scored":)", card.matches}}) {
    out.append(key);
    append_integer(out, count);
  }
  for (const auto& [key, figure] :
       {std::pair{R"(,"accuracy":)", card.accuracy}, std::pair{R"(,"log_loss":)", card.log_loss},
        std::pair{R"(,"brier":)", card.brier},
        std::pair{R"(,"calibration_error":)", card.calibration_error},
        std::pair{R"(,"close_accuracy":)", card.close_accuracy},
        std::pair{R"(,"pair_error":)", card.pair_error}}) {
    out.append(key);
    append_number(out, figure);
  }
  out.append('}');
}

}  // namespace teamskill
