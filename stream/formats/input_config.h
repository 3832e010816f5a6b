// How to read a pool's events: the configuration file's [input] table.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "stream/formats/time_text.h"

namespace teamskill {

enum class Outcome : std::uint8_t { none, win, draw, loss };

// Where each field lies, such as {"team.score", {"/red/points", "/blue/points"}}. The places are
// JSON pointers in a mapping and header names in a CSV layout.
using FieldPlaces = std::map<std::string, std::vector<std::string>>;

struct InputConfig {
  // Reads a flattened table, in which `mapping.id = "/uuid"` is {"mapping.id", {"/uuid"}}. An
  // unknown key or an unusable mapping is an error.
  static Result<InputConfig> from_table(
      const std::map<std::string, std::vector<std::string>>& table);

  std::vector<std::string> anonymous_ids;  // Bots and hidden accounts: new each time, never stored.
  bool lower_score_wins = false;
  bool refuse_uneven_teams = false;
  std::vector<std::string> tags;  // Those to decode into Batch::tags. An absent one is empty there.
  std::map<std::string, Outcome> outcome_words;  // Lower case; these override the usual words.
  FieldPlaces mapping;                           // Empty for events in our own format.
  FieldPlaces columns;                           // Empty to go by a CSV file's header.
  DateOrder date_order = DateOrder::unknown;
  char decimal_mark = 0;  // In CSV; 0 to go by the separator.

  bool operator==(const InputConfig&) const = default;
};

}  // namespace teamskill
