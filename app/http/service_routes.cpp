// How the service and its pools are doing.
#include <fmt/core.h>

#include "app/http/json_writer.h"
#include "app/http/pool_view.h"
#include "app/http/routes.h"
#include "metrics/exposition.h"
#include "stream/service/service.h"

namespace teamskill {
namespace {

Response probe_answer(const Status& status) {
  return {.status = status ? 200 : 503,
          .content_type = "text/plain; charset=utf-8",
          .body = (status ? "ok" : status.error().message) + '\n'};
}

void write_state(JsonWriter& json, const LivePool& pool) {
  const PoolStatus status = pool.status();
  json.field("pool", pool.name());
  json.field("state", pool_state_names[static_cast<std::size_t>(status.state)]);
  json.field("embedded", pool.embedded());
  json.optional_field("holder", status.holder).optional_field("trouble", status.trouble);
}

void write_scorecard(JsonWriter& json, const ModelFigures& model) {
  const Scorecard& card = model.recent;
  json.begin_object().field("model", model.model).field("matches", card.matches);
  json.field("accuracy", card.accuracy).field("log_loss", card.log_loss).field("brier", card.brier);
  json.field("calibration_error", card.calibration_error);
  json.field("close_accuracy", card.close_accuracy).field("pair_error", card.pair_error);
  json.begin_array("reliability");
  for (const ReliabilityBin& bin : card.reliability) {
    json.begin_object().field("matches", bin.matches).field("predicted", bin.predicted);
    json.field("observed", bin.observed).end_object();
  }
  json.end_array().end_object();
}

void write_sample(JsonWriter& json, const ActivitySample& sample) {
  json.begin_object().time_field("time", sample.time);
  json.field("rated_per_second", sample.rated_per_second);
  json.field("rejected_per_second", sample.rejected_per_second);
  json.field("lag_events", sample.lag_events);
  json.field("latency_p50_seconds", sample.latency_p50_seconds);
  json.field("latency_p99_seconds", sample.latency_p99_seconds).end_object();
}

}  // namespace

Result<Response> get_health(Call& call) { return probe_answer(call.service.alive()); }

Result<Response> get_readiness(Call& call) { return probe_answer(call.service.ready()); }

Result<Response> get_prometheus_metrics(Call& call) {
  std::vector<PoolFigures> figures;
  figures.reserve(call.service.pools().size());
  for (const auto& pool : call.service.pools()) figures.push_back(pool->probe().figures());
  return Response{.content_type = std::string(prometheus_content_type),
                  .body = prometheus_text(figures)};
}

Result<Response> get_pools(Call& call) {
  JsonWriter json;
  json.field("version", TEAMSKILL_VERSION).begin_array("pools");
  for (const auto& pool : call.service.pools()) {
    write_state(json.begin_object(), *pool);
    json.end_object();
  }
  return json.end_array().finish();
}

Result<Response> get_status(Call& call) {
  const PoolTotals& totals = call.snapshot->totals;
  const LadderSnapshot& ladder = call.snapshot->ladder();
  JsonWriter json;
  write_state(json, call.view->pool());
  json.field("model", ladder.model().traits().name);
  json.field("seq", totals.seq).field("revision", totals.revision).field("rated", totals.rated);
  json.field("duplicates", totals.duplicates).field("rejected", totals.rejected);
  json.field("players", ladder.totals().players);
  json.field("subgroups", ladder.totals().subgroups.established.held);
  // As text, since JavaScript would round a 64-bit number.
  json.field("checksum", fmt::format("{:016x}", ladder.totals().checksum));
  json.time_field("latest_time", totals.latest_time);
  json.field("lag_events", call.view->pool().probe().counts().lag_events);
  json.begin_array("modes");
  for (const std::string& mode : ladder.vocabulary()->modes.names()) {
    if (!mode.empty()) json.value(mode);
  }
  return json.end_array().finish();
}

Result<Response> get_pool_metrics(Call& call) {
  const PoolFigures figures = call.view->pool().probe().figures();
  JsonWriter json;
  json.begin_array("models");
  for (const ModelFigures& model : figures.models) write_scorecard(json, model);
  json.end_array().key("rejections").begin_object();
  for (const auto& [reason, count] : figures.rejections) json.field(reason, count);
  json.end_object().begin_array("activity");
  for (const ActivitySample& sample : call.view->activity().samples()) write_sample(json, sample);
  return json.end_array().finish();
}

}  // namespace teamskill
