#include "stream/admin/full_state.h"

#include <boost/beast/core/detail/base64.hpp>

#include "stream/admin/arguments.h"
#include "stream/storage/chunk_stream.h"
#include "stream/storage/sections.h"

namespace teamskill {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::string_view line_start = "{\"state\"";
// Against a file that unpacks without end. Real state packs by less than a tenth of this.
constexpr std::size_t expansion_max = 500;

class LineWriter final : public ChunkWriter {
 public:
  explicit LineWriter(const std::function<bool(std::string_view)>& write) : write_(write) {}

  Attempt<> add(std::string_view chunk) override {
    std::string text(base64::encoded_size(chunk.size()), '\0');
    base64::encode(text.data(), chunk.data(), chunk.size());
    if (write_(std::string(line_start).append(":\"").append(text).append("\"}\n"))) return done;
    return passing_fault("the reader has gone");
  }
  Attempt<> finish() override { return done; }

 private:
  const std::function<bool(std::string_view)>& write_;
};

class LineReader final : public ChunkReader {
 public:
  explicit LineReader(std::string_view lines) : lines_(lines) {}

  Attempt<std::optional<std::string_view>> next() override {
    if (lines_.empty()) return std::optional<std::string_view>();
    const std::string_view line = take_line(lines_);
    const std::size_t end = line.rfind('"');
    const std::size_t quote = line.find('"', line_start.size());
    if (!line.starts_with(line_start) || quote >= end) return lasting_fault("a line is no state");
    const std::string_view text = line.substr(quote + 1, end - quote - 1);
    chunk_.resize(text.size());
    chunk_.resize(base64::decode(chunk_.data(), text.data(), text.size()).first);
    return std::optional<std::string_view>(chunk_);
  }

 private:
  std::string_view lines_;
  std::string chunk_;
};

}  // namespace

bool write_full_state(const Committed& state, const std::function<bool(std::string_view)>& write) {
  LineWriter writer(write);
  ChunkSink sink(writer);
  put_section(sink, state.ledger->configuration.rules);
  sink.put(state.cursor.mark.roster_size);
  for (PlayerNumber player = 0; player < state.cursor.mark.roster_size; ++player) {
    sink.put_text(state.roster->name(player));
  }
  state.snapshot->save(sink);
  return static_cast<bool>(sink.finish());
}

std::size_t find_full_state(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty() && !rest.starts_with(line_start)) take_line(rest);
  return text.size() - rest.size();
}

Result<FullState> read_full_state(std::string_view lines) {
  LineReader reader(lines);
  ChunkSource source(reader, (std::uint64_t{16} << 20) + expansion_max * lines.size());
  FullState state;
  PlayerNumber count = 0;
  bool sound = get_section(source, state.rules) && source.get(count);
  while (sound && state.names.size() < count) {
    sound = source.get_text(state.names.emplace_back(), id_bytes_max);
  }
  if (sound && source.read_rest(state.saved_pool)) return state;
  return Error{"the export's state cannot be read: " + source.fault_or("it is damaged").message};
}

}  // namespace teamskill
