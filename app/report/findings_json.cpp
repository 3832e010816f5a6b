#include <nlohmann/json.hpp>

#include "app/report/findings.h"
#include "stream/formats/time_text.h"

namespace teamskill {
namespace {

// It prints an undefined figure as null.
using Json = nlohmann::ordered_json;

Json card_json(Json object, const Scorecard& card) {
  object["matches"] = card.matches;
  for (const FigureInfo& info : figure_infos) object[std::string(info.key)] = card.*info.field;
  object["two_team_matches"] = card.two_team_matches;
  return object;
}

Json estimates_json(const Estimates& estimates) {
  Json object;
  for (const FigureInfo& info : figure_infos) {
    const Estimate& estimate = estimates[info.figure];
    object[std::string(info.key)] = {
        {"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
  }
  return object;
}

Json model_json(const Findings& findings, std::size_t index) {
  const ComparedModel& model = findings.models[index];
  Json object = card_json({{"model", model.model}}, model.card);
  object["close_matches"] = model.close_matches;
  object["close_by"] = model.close_by;
  object["calibration_noise"] = model.calibration_noise;
  object["intervals"] = estimates_json(model.figures);
  if (index > 0) object["differences"] = estimates_json(model.differences);

  object["reliability"] = Json::array();
  for (const ReliabilityBin& bin : model.card.reliability) {
    object["reliability"].push_back(
        {{"matches", bin.matches}, {"predicted", bin.predicted}, {"observed", bin.observed}});
  }
  for (const auto& [period, cards] : findings.events) {
    const Json time = period.start == no_time ? Json() : Json(format_time(period.start));
    object["events"].push_back(card_json({{"event", period.name}, {"time", time}}, cards[index]));
  }
  return object;
}

}  // namespace

std::string findings_json(const Findings& findings) {
  Json document;
  for (std::size_t index = 0; index < findings.models.size(); ++index) {
    document["models"].push_back(model_json(findings, index));
  }
  document["rated"] = findings.rated;
  return document.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace teamskill
