// Accepted matches as the journal holds them: players by number, and no name.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "stream/batch.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

// By `seq`: the one encoded match that takes its place, or nothing for a match that is void.
// A replacement with no time keeps that of the match that it replaces.
using MatchEdits = std::map<Seq, std::string>;

// The batch's `list` and `origins`, with every seat numbered.
void encode_matches(TextBuffer& out, const Batch& batch);

// Adds the matches, as `edits` leave them, to the batch's `list` and `origins`, which then point
// into `bytes` and `edits`. False if the bytes are not what `encode_matches` writes for a roster of
// this size.
[[nodiscard]] bool decode_matches(std::string_view bytes, PlayerNumber roster_size,
                                  const MatchEdits& edits, Batch& batch);

}  // namespace teamskill
