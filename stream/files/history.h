// Files of matches, in any format, read in the order in which they are to be rated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "sharding/workers.h"
#include "stream/batch.h"
#include "stream/formats/input_config.h"
#include "stream/pipeline.h"

namespace teamskill {

struct HistoryConfig {
  std::vector<std::string> paths;  // "-" is standard input.
  InputConfig input;
  bool time_order = true;  // Ignored, as if false, when a path is a pipe.
  bool skip_invalid = false;
  TimeMs now = no_time;  // The wall clock, to tell a wild time. Without it none is wild.
};

// What the latest reading found.
struct HistorySummary {
  static constexpr std::size_t examples_max = 10;

  std::vector<std::string> formats;  // By file: how it was understood, in words.
  std::uint64_t matches = 0;         // Decoded, so duplicates count too.
  std::uint64_t skipped = 0;
  std::vector<std::string> skipped_examples;  // The first few, as `describe` words them.
  bool reordered = false;                     // The files were not in time order, and now are.
  std::uint64_t out_of_order = 0;  // Matches left as given, though older than the one before.
};

// One thread at a time may use it, except where noted. A batch here may hold more than
// `batch_events_max` events, or none.
class History {
 public:
  // Fails for a file that cannot be opened. The workers must outlive the history.
  static Result<History> open(HistoryConfig config, Workers& workers);
  History(History&&) noexcept;
  ~History();

  // Rates the whole history. `start` returns an empty pool to rate it into, and this supplies the
  // `read`, `decode`, `admit` and `now` of `ends`. A bad row or a conflict fails the run, naming
  // its line, unless it is to be skipped. A `commit` that returns false ends the run with no error.
  //
  // Most files are in time order, so they are rated as they are read. If one proves not to be,
  // `start` is called a second time, and must discard all that the first attempt produced.
  Status rate(const std::function<Result<Pool*>()>& start, const PipelineEnds& ends);

  // Reads everything once, to settle the order and count the matches. From then on `start` is
  // called only once, and the history can be read any number of times, even if it is a pipe.
  Status survey();

  // Hands over each decoded batch in order, with no pool, until `visit` returns false. Nothing is
  // handed over twice: where the order is in doubt, this surveys first.
  Status for_each(const std::function<bool(Batch&)>& visit);

  const HistorySummary& summary() const;
  // Whether the event of a batch that was handed over is JSON, and not rows of CSV.
  bool is_json(Place place) const;
  // "results.csv:12". Any thread may call these three.
  std::string name(Place place) const;
  // "results.csv:12: teams[1] has no players".
  std::string describe(const Batch& batch, const Rejection& rejection) const;
  // The share of the bytes read so far, or 0 for a pipe.
  double progress() const;

 private:
  class Reader;
  explicit History(std::unique_ptr<Reader> reader);
  std::unique_ptr<Reader> reader_;
};

}  // namespace teamskill
