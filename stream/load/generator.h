// Synthetic histories as text.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ratings/result.h"
#include "stream/load/scenario.h"
#include "stream/records/event_record.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

struct GeneratorOptions {
  ScenarioOptions scenario;
  std::uint64_t id_bytes = 0;  // Pads players' ids with zeros to this length.
  bool csv = false;            // One row a match, which has no room for parties or statistics.
  // Goes on past `scenario.matches`. Such matches have no time, and so take that of their arrival.
  bool endless = false;
};

class Generator {
 public:
  static Result<Generator> create(const GeneratorOptions& options);

  // Appends the next match as one line. False once there are no more.
  bool append_match(TextBuffer& out);

  std::uint64_t players() const { return scenario_->players(); }
  // Appends lines of {"player","skill","from_match"} and {"players","synergy"}.
  void append_truth(TextBuffer& out, PlayerNumber player) const;

 private:
  Generator(const GeneratorOptions& options, std::unique_ptr<Scenario> scenario);
  char* put_player_id(char* at, PlayerNumber player) const;
  void name_players();
  void append_csv_header(TextBuffer& out) const;
  void append_csv_row(TextBuffer& out);
  bool csv_has_scores() const;

  GeneratorOptions options_;
  std::unique_ptr<Scenario> scenario_;
  std::uint64_t written_ = 0;
  MatchList list_;
  TextBuffer id_;
  TextBuffer name_text_;
  std::vector<PlayerName> names_;
  EventWriter events_;
};

}  // namespace teamskill
