// Events written back out: a decoded match, or one that was refused. No writer adds a line end.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "stream/batch.h"
#include "stream/records/listing_order.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

struct EventOptions {
  std::span<const std::string> tag_names;  // Those that the batch's decoder was asked for.
  bool lower_score_wins = false;           // Undoes the decoder's negation of scores.
};

// Writes matches in the standard event format and in their own listing order, so that each decodes
// to the same match. One thread at a time may use it.
class EventWriter {
 public:
  explicit EventWriter(const EventOptions& options = {}) : options_(options) {}

  // `names` runs parallel to the list's seats, and `tags` to the options' `tag_names`. An empty id
  // and `no_time` are left out.
  void append(TextBuffer& out, const MatchList& list, const Match& match, std::string_view id,
              std::span<const PlayerName> names, std::span<const std::string_view> tags = {});

 private:
  void append_team(TextBuffer& out, const MatchList& list, const Team& team,
                   std::span<const PlayerName> names);
  void append_tags(TextBuffer& out, std::span<const std::string_view> tags) const;

  EventOptions options_;
  ListingOrder teams_;
  ListingOrder seats_;
};

inline constexpr std::size_t rejected_event_bytes_max = 64 << 10;

// {"reason","message","id","partition","offset","event"}. `event` is a string of the event's bytes,
// whatever they were; a longer one is cut, and the record gains "truncated" and "event_bytes".
void append_rejection(TextBuffer& out, const Rejection& rejection, const RawEvent& event);

}  // namespace teamskill
