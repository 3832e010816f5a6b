// A whole file: CSV above all, but also whatever else its first bytes make of it, such as gzip,
// UTF-16 or a JSON array. It is read both as starting ratings and as matches.
#include <zstd.h>

#include <tuple>

#include "stream/files/file_reader.h"
#include "stream/formats/match_builder.h"
#include "stream/records/player_reader.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/sound_batch.h"

namespace teamskill {
namespace {

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}
  Result<std::size_t> read(std::span<char> into) override {
    const std::size_t size = bytes_.copy(into.data(), into.size(), position_);
    position_ += size;
    return size;
  }
  std::uint64_t position() const override { return position_; }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<std::string> make_samples() {
  std::vector<std::string> samples{
      "winner,loser,draw\na|b,\"c, \"\"d\"\"\n\",no\n",
      ("Title\r\nDate;Time;Home team;Away team;Home score;Away score;Neutral\r\n"
       "13/02/24;18:30;a;b;1,5;1 000;TRUE\r\n"),
      "date\t1st\t2nd\t3rd\n1 May 2026\ta\tb\t\n",
      "Ladder\nplayer;mu;sigma;last played\na;1.531,5;NA;13/02/24\n",
      R"([{"player":1,"mu":25,"matches":3,"last_played":1777636800}])",
      "player1,player2,result\na,b,3-1\nb,a,1/2-1/2\n",
      ("match id,end time,mode,team,player,win?,score,kills,weight,quit,party\n"
       "m,2026-05-01 12:00:00 "
       "UTC,x,r,a,1,5,2,50%,n,p\nm,,,b,c,0,4,NA,1,y,\nn,1,,r,a,W\nn,,,b,c,L\n"),
      R"([{"teams":[{"players":["a\"]"],"rank":1},{"players":["b"],"rank":2}]}, 7])",
      std::string("\xFF\xFEw\0,\0l\0\n\0a\0,\0b\0", 16)};
  std::string packed(256, '\0');
  packed.resize(
      ZSTD_compress(packed.data(), packed.size(), samples[0].data(), samples[0].size(), 1));
  samples.push_back(packed);
  return samples;
}

void fuzz(std::string_view input) {
  std::ignore = read_player_records(input);
  const InputConfig config;
  Result<FileReader> reader = FileReader::open(std::make_unique<MemoryStream>(input), "", config);
  if (!reader) return;
  Chunk chunk;
  Batch batch;
  // A few chunks show as much as the thousands that a packed input may hold.
  for (int chunks = 0; chunks < 4 && reader->read(chunk, batch.events); ++chunks, batch.clear()) {
    batch.events_padded = true;
    chunk.split(batch.events);
    if (!batch.events.empty())
      chunk.format->date_order = chunk.format->date_order_shown(batch.events[0].bytes);
    MatchBuilder builder(batch, config);
    chunk.format->decode(builder, 0, batch.events.size());
    check_sound(batch);

    // The input is shorter than a chunk, so try the search for a chunk's end by itself.
    if (chunk.format->is_json()) continue;
    std::vector<RawEvent> before_cut;
    const std::size_t cut = chunk.format->cut(chunk.text, false, before_cut).size;
    chunk.format->split(chunk.text.substr(0, cut), before_cut);
    for (std::size_t i = 0; i < before_cut.size(); ++i) {
      TEAMSKILL_CHECK(i < batch.events.size() && before_cut[i].bytes == batch.events[i].bytes);
    }
  }
}

}  // namespace teamskill
