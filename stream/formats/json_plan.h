// A mapping's JSON pointers, merged into trees so that one walk over an event finds them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/input_config.h"
#include "stream/formats/layout.h"

namespace teamskill {

struct JsonNode {
  static constexpr std::size_t children_max = 64;
  static constexpr std::size_t no_position = SIZE_MAX;

  std::uint64_t key_word = 0;  // The first bytes of `key`, to compare at once.
  std::string key;
  std::size_t position = no_position;  // The key as an index into a list, if it can be one.
  std::vector<JsonNode> children;
  std::vector<Binding> bindings;  // A node has these or children, never both.
  std::string path;               // For messages, such as ".result.kills".
};

struct JsonPlan {
  // An empty mapping is our own format. Tags that it does not place are looked for under /tags.
  static Result<JsonPlan> create(const FieldPlaces& mapping, const std::vector<std::string>& tags);

  Layout layout;
  bool own_format = false;  // Which has one shape, where a mapping also takes a lone player.
  JsonNode event;
  JsonNode team;
  JsonNode player;
};

}  // namespace teamskill
