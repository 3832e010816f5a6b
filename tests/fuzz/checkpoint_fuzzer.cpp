// The bytes of a checkpoint, as they are once their checksums have passed. A pool that loads must
// also be able to rate and to be saved.
#include "stream/service/checkpoint.h"
#include "stream/storage/sections.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/small_pool.h"

namespace teamskill {

std::vector<std::string> make_samples() {
  std::vector<std::string> samples;
  for (char model = 0; model < 4; ++model) {
    Result<Pool> pool = Pool::create(small_config(model), small_roster());
    Batch batch;
    play(*pool, batch);
    Ledger ledger;
    ledger.edits[1] = "";
    ledger.void_ids.push_back(match_key("1"));
    StringSink sink;
    sink.put(model);
    put_section(sink, Cursor{.mark = {}, .positions = {{0, 3}}});
    put_section(sink, ledger);
    put_section(sink, SeasonTable{.name = "spring", .standings = {Standing{}}});
    pool->snapshot()->save(sink);
    samples.push_back(sink.bytes);
  }
  return samples;
}

void fuzz(std::string_view input) {
  StringSource source(input.substr(1));
  Cursor cursor;
  Ledger ledger;
  SeasonTable season;
  if (!get_section(source, cursor) || !get_section(source, ledger) ||
      !get_section(source, season)) {
    return;
  }
  Result<Pool> pool = Pool::load(source, small_config(input[0]), small_roster());
  if (!pool) return;
  Batch batch;
  play(*pool, batch);
  StringSink sink;
  pool->snapshot()->save(sink);
}

}  // namespace teamskill
