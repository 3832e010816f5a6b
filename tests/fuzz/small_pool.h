// A pool that has played a little, for the fuzzers of stored formats.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "stream/formats/event_decoder.h"
#include "stream/pool.h"

namespace teamskill {

inline Workers& one_worker() {
  static const std::unique_ptr<Workers> workers = make_workers(1);
  return *workers;
}

// A byte of the input picks the model.
inline PoolConfig small_config(char choice) {
  constexpr std::array models{"chemistry", "trueskill:allk-ev", "glicko2", "weng-lin:k2"};
  PoolConfig config;
  config.models.front().name = models[static_cast<unsigned char>(choice) % models.size()];
  config.subgroups = {.established = 64, .one_off = 64};
  config.duplicate_window = 16;
  return config;
}

inline std::shared_ptr<Roster> small_roster() {
  auto roster = std::make_shared<Roster>();
  for (const char* name : {"a", "b", "c", "d"}) roster->enroll(name);
  return roster;
}

inline void play(Pool& pool, Batch& batch) {
  for (
      const std::string_view event :
      {R"({"id":1,"time":5,"teams":[{"players":["a","b"],"rank":1},{"players":["c","d"],"rank":2}]})",
       R"({"id":2,"mode":"x","teams":[{"players":["a","b"],"score":3,"side":"r"},{"players":["c",)"
       R"({"id":"d","weight":0.5,"quit":true,"party":1,"stats":{"kills":2}}],"score":4}]})",
       R"({"teams":[{"players":["a"],"rank":1},{"players":["b"],"rank":1},{"players":["c"],"rank":2}]})"}) {
    batch.events.push_back({.bytes = event, .place = {}});
  }
  static const EventDecoder decoder;
  decoder.decode(batch);
  pool.look_up(batch);
  pool.order(batch, no_time, false);
  pool.rate(batch, Detail::full, one_worker());
}

}  // namespace teamskill
