// Matches in, and what became of them.
#include <algorithm>
#include <array>

#include "app/http/json_writer.h"
#include "app/http/pool_view.h"
#include "app/http/routes.h"
#include "stream/records/batch_records.h"

namespace teamskill {
namespace {

constexpr std::array<std::string_view, 3> fate_names{"rated", "duplicate", "rejected"};

struct PostedEvents {
  std::vector<std::string_view> events;
  std::vector<std::size_t> lines;  // By event, from 1.
};

// Stops at one event over the limit.
PostedEvents split_lines(std::string_view body) {
  PostedEvents posted;
  for (std::size_t line = 1; !body.empty() && posted.events.size() <= posted_events_max; ++line) {
    const std::string_view event = body.substr(0, body.find('\n'));
    body.remove_prefix(std::min(body.size(), event.size() + 1));
    if (event.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    posted.events.push_back(event);
    posted.lines.push_back(line);
  }
  return posted;
}

void write_fates(JsonWriter& json, std::span<const Fate> fates,
                 std::span<const std::size_t> lines) {
  const auto count = [&](Fate::Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(fates, kind, &Fate::kind));
  };
  json.field("rated", count(Fate::Kind::rated)).field("duplicates", count(Fate::Kind::duplicate));
  json.field("rejected", count(Fate::Kind::rejected)).begin_array("results");
  for (std::size_t i = 0; i < fates.size(); ++i) {
    const Fate& fate = fates[i];
    json.begin_object().field("result", fate_names[static_cast<std::size_t>(fate.kind)]);
    json.optional_field("id", fate.id);
    if (fate.kind == Fate::Kind::rejected) {
      json.field("line", lines[i]).field("reason", fate.reason).field("message", fate.message);
    } else {
      json.field("seq", fate.seq);
    }
    json.end_object();
  }
  json.end_array();
}

void write_rejection(JsonWriter& json, const PastRejection& rejection) {
  json.optional_field("id", rejection.id).field("result", "rejected");
  json.field("reason", rejection.reason).field("message", rejection.message);
  json.field("partition", static_cast<std::uint32_t>(rejection.place.partition));
  json.field("offset", static_cast<std::uint64_t>(rejection.place.offset));
  json.time_field("arrival", rejection.arrival);
}

Response rated_match(const Call& call, Seq seq) {
  JsonWriter json;
  Batch batch;
  if (!call.view->recent().restore(seq, *call.snapshot->roster, batch)) {
    json.field("seq", seq).field("id", call.id).field("result", "rated");
    return json.field("message", "its record has left the recent history").finish();
  }
  batch.origins.front().id = call.id;
  batch.vocabulary = call.snapshot->ladder().vocabulary();
  BatchRecords records;
  records.begin(batch, call.snapshot->ladder().model(), call.snapshot->totals.revision);
  records.append_rated(json.replace(), 0);
  return json.reopen_object().field("result", "rated").finish();
}

}  // namespace

Result<Response> post_matches(Call& call) {
  const bool is_one = media_type(call.request.content_type) == json_type;
  const PostedEvents posted = is_one ? PostedEvents{{call.body}, {1}} : split_lines(call.body);
  if (posted.events.size() > posted_events_max) {
    return problem(413, "too_large",
                   "send at most " + std::to_string(posted_events_max) + " events in a request");
  }
  const Result<std::vector<Fate>, Refusal> fates = call.view->pool().submit(posted.events);
  if (!fates) return refused(fates.error(), *call.view);

  JsonWriter json;
  // Among many, one bad event must not make a client send the good ones again.
  const bool failed = is_one && fates->front().kind == Fate::Kind::rejected;
  if (failed) json.field("error", "rejected").field("message", fates->front().message);
  write_fates(json, *fates, posted.lines);
  return json.finish(failed ? 422 : 200);
}

Result<Response> get_match(Call& call) {
  const MatchKey key = match_key(call.id);
  JsonWriter json;
  if (key.has_id()) {
    if (call.snapshot->is_void(key)) {
      json.field("id", call.id).field("result", "void");
      return json.field("message", "an operator voided it").finish();
    }
    if (const std::optional<Seq> seq = call.snapshot->seq_of(key)) return rated_match(call, *seq);
    if (const std::optional<PastRejection> rejection = call.view->recent().rejection(call.id)) {
      write_rejection(json, *rejection);
      return json.finish();
    }
  }
  return problem(404, "not_found",
                 "no match with this id is remembered: it has not arrived, or it is too old");
}

Result<Response> get_rejections(Call& call) {
  const Result<std::uint64_t> limit = call.limit();
  TEAMSKILL_TRY(limit);
  JsonWriter json;
  json.begin_array("rejections");
  for (const PastRejection& rejection : call.view->recent().rejections(*limit)) {
    write_rejection(json.begin_object(), rejection);
    json.end_object();
  }
  return json.end_array().finish();
}

}  // namespace teamskill
