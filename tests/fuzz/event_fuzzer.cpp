// The first byte picks a mapping, and each line after it is an event. Each must come out the same
// alone, parsed in full, as in a batch where it may be read by an earlier event's shape. A second
// JSON parser judges which are malformed.
#include <nlohmann/json.hpp>

#include "stream/formats/event_decoder.h"
#include "stream/formats/reasons.h"
#include "stream/formats/words.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/sound_batch.h"
#include "tests/stream/decoded.h"

namespace teamskill {
namespace {

using Table = std::map<std::string, std::vector<std::string>>;

const std::vector<std::pair<Table, std::string>> feeds{
    {{},
     R"({"id":1,"time":1777636800,"teams":[{"players":["a","b"],"rank":1},{"players":[3,4],"rank":2}]})"},
    {{{"anonymous_ids", {"a"}}},
     R"({"id":"m","time":"2026-05-01T12:00:00Z","mode":"x","tags":{"t":"é"},"x":[null,true,-1.5e3,{}],)"
     R"("teams":[{"players":["a","a"],"outcome":"win","score":5,"side":"r"},{"players":[{"id":"\u0064",)"
     R"("weight":0.5,"quit":true,"party":7,"stats":{"k":1,"d":2}}],"outcome":"loss","score":4}]})"},
    {{{"mapping.players", {"/m"}},
      {"mapping.winner", {"/w"}},
      {"mapping.player.id", {"/u"}},
      {"mapping.player.team", {"/t"}},
      {"mapping.player.side", {"/t"}},
      {"mapping.player.score", {"/s"}},
      {"mapping.player.stats.k", {"/c/0"}}},
     R"({"w":1,"m":[{"u":"a","t":1,"s":2,"c":[5]},{"u":"b","t":2,"s":1},{"u":"c","t":1,"s":2}]})"},
    {{{"mapping.team.players", {"/a", "/b|/c"}},
      {"mapping.result", {"/r"}},
      {"mapping.time", {"/t"}}},
     R"({"b":"x","a":["y","z"],"c":"w","r":"1/2-1/2","t":"Fri, 01 May 2026 4:00:00.5 PM -0400"})"},
    {{{"mapping.teams", {"/t"}}, {"mapping.team.players", {""}}, {"mapping.winner", {"/w"}}},
     R"({"t":{"red":["a"],"blue":["b"]},"w":"blue"})"}};

std::vector<EventDecoder> make_decoders() {
  std::vector<EventDecoder> decoders;
  for (const auto& feed : feeds) {
    InputConfig config = *InputConfig::from_table(feed.first);
    config.tags = {"t"};
    decoders.emplace_back(config);
  }
  return decoders;
}

// The second parser takes a byte-order mark, stops at a zero byte and refuses 1e999.
struct Judge : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the parser is a template.
  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) {
    constexpr int number_overflow = 406;
    has_opinion = error.id != number_overflow;
    return false;
  }
  bool has_opinion = true;
};

void check_verdict(std::string_view event, const Batch& alone) {
  const std::string_view reason = alone.rejections.empty() ? "" : alone.rejections[0].reason;
  Judge judge;
  const bool sound = trimmed(event).starts_with('{') && !event.contains('\0') &&
                     nlohmann::json::sax_parse(event, &judge);
  if (judge.has_opinion && reason != reason::oversized) {
    TEAMSKILL_CHECK(sound == (reason != reason::malformed));
  }
}

}  // namespace

std::vector<std::string> make_samples() {
  std::vector<std::string> samples;
  samples.reserve(std::size(feeds));
  for (const auto& [table, event] : feeds) {
    std::string sample(1, static_cast<char>(samples.size()));
    samples.push_back(sample.append(event).append("\n").append(event));
  }
  return samples;
}

void fuzz(std::string_view input) {
  static const std::vector<EventDecoder> decoders = make_decoders();
  const EventDecoder& decoder = decoders[static_cast<unsigned char>(input[0]) % decoders.size()];
  std::string padded(input.substr(1));
  padded.append(event_padding_bytes, input[0]);
  Batch batch;
  batch.events_padded = true;
  for_each_part({padded.data(), input.size() - 1}, '\n', [&](std::string_view event) {
    batch.events.push_back({.bytes = event, .place = {}});
  });
  decoder.decode(batch);
  check_sound(batch);

  const std::vector<std::string> shown = show(batch);
  std::size_t match = 0;
  for (std::size_t i = 0; i < batch.events.size(); ++i) {
    Batch alone;
    alone.events.push_back(batch.events[i]);
    decoder.decode(alone);
    // How broken JSON is described may depend on the byte after it.
    const std::string expected = show(alone).front();
    TEAMSKILL_CHECK(expected == shown[i] || (expected.starts_with(reason::malformed) &&
                                             shown[i].starts_with(reason::malformed)));
    check_verdict(batch.events[i].bytes, alone);
    if (alone.origins.empty()) continue;
    TEAMSKILL_CHECK(alone.tags[0] == batch.tags[match]);
    TEAMSKILL_CHECK(alone.origins[0].key.content == batch.origins[match++].key.content);
  }
}

}  // namespace teamskill
