// All that a live batch adds to a transaction, made in the pipeline's parallel step.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "metrics/scores.h"
#include "stream/batch.h"
#include "stream/records/batch_records.h"
#include "stream/service/record_buffer.h"
#include "stream/storage/journal.h"

namespace teamskill {

struct BatchOutput {
  Positions positions;  // Of the input, once the batch was read.
  std::size_t input_bytes = 0;

  TextBuffer journal_body;
  std::uint64_t effort = 0;
  std::vector<std::vector<MatchScore>> scores;  // By model.
  // Of a player or subgroup, only the batch's last record.
  RecordBuffer records;
  RecordBuffer skills;
  std::vector<PlayerNumber> skill_players;  // By record.

  BatchRecords writer;
};

// Kept in `sink_state`, so that its memory is used again.
BatchOutput& output_of(Batch& batch);

// Fills in all but what reading the batch did. Records are made only if they are to be `published`.
void encode_output(Batch& batch, bool published);

// Turns each decoded match whose rated record could be longer than this into a rejection.
void reject_unpublishable(Batch& batch, std::size_t record_bytes_max);

// The names of a subgroup's members, as its record lists them.
class MemberNames {
 public:
  // False if one of them has been erased, in which case the subgroup is never published.
  bool find(const Roster& roster, std::span<const PlayerNumber> members);
  std::span<const std::string_view> sorted() const { return sorted_; }
  std::string_view key() const { return key_.view(); }

 private:
  std::vector<std::string> names_;
  std::vector<std::string_view> sorted_;
  TextBuffer key_;
};

}  // namespace teamskill
