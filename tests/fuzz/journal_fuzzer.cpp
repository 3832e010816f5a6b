// The first byte picks a model, and the rest is journal records with a mark between them. Their
// checksums are made right, so that the entries are read, decoded and replayed.
#include <cstring>

#include "stream/service/replay.h"
#include "stream/storage/checksum.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/small_pool.h"

namespace teamskill {
namespace {

constexpr std::string_view between_records = "<record>";

class RecordList final : public LogReader {
 public:
  explicit RecordList(std::string_view bytes) : rest_(bytes) {}
  std::int64_t end_at_opening() const override { return 0; }

  Attempt<std::optional<LogRecord>> next() override {
    if (rest_.empty()) return std::optional<LogRecord>();
    record_ = rest_.substr(0, rest_.find(between_records));
    rest_.remove_prefix(std::min(rest_.size(), record_.size() + between_records.size()));
    constexpr std::size_t last_part_flag = 11;
    if (record_.size() > last_part_flag) {
      digest_ = checksum_of(std::string_view(record_).substr(sizeof digest_), digest_);
      std::memcpy(record_.data(), &digest_, sizeof digest_);
      if (record_[last_part_flag] != 0) digest_ = 0;
    }
    return std::optional(LogRecord{offset_++, {.key = {}, .value = record_}});
  }

 private:
  std::string_view rest_;
  std::string record_;
  std::uint64_t digest_ = 0;
  std::int64_t offset_ = 0;
};

// Reading a journal calls only `open_log`.
class JournalOnly final : public Transport {
 public:
  explicit JournalOnly(std::string_view bytes) : bytes_(bytes) {}
  Attempt<std::unique_ptr<LogReader>> open_log(Topic, std::int64_t) override {
    return {std::make_unique<RecordList>(bytes_)};
  }

  std::string group() const override { return ""; }
  std::size_t record_bytes_max() const override { return 0; }
  Attempt<> prepare() override { return done; }
  Attempt<std::vector<Extent>> input_extents() override { return std::vector<Extent>(); }
  Attempt<> seek_input(std::span<const Place>) override { return done; }
  Attempt<> read_input(Batch&) override { return done; }
  void wait_for_input(std::chrono::milliseconds) override {}
  std::vector<Place> input_reached() override { return {}; }
  std::uint64_t unread_input() override { return 0; }
  void wake() override {}
  Attempt<> fence() override { return done; }
  Attempt<std::int64_t> commit(const Transaction&) override { return std::int64_t{0}; }
  void release() override {}
  Attempt<> trim_journal(std::int64_t) override { return done; }
  CheckpointStore* shared_checkpoints() override { return nullptr; }

 private:
  std::string_view bytes_;
};

}  // namespace

std::vector<std::string> make_samples() {
  Result<Pool> pool = Pool::create(small_config(0), small_roster());
  Batch batch;
  play(*pool, batch);
  const Mark mark = Mark::of(*pool->snapshot(), 3);
  TextBuffer matches;
  encode_matches(matches, batch);
  const Rules rules = *Rules::of(small_config(1));

  std::vector<std::string> samples;
  for (const PoolCommand& command : std::vector<PoolCommand>{
           {Note{}},
           {Configure{.group = "g", .rules = rules, .started_with = rules}},
           {Amend{.void_ids = {match_key("1")}, .edits = {{1, ""}}, .rebuild = rules}},
           {Import{.ratings = {{.player = 1, .mu = 30, .sigma = 2, .points = 9}},
                   .saved_pool = ""}},
           {CloseSeason{
               .table = {.name = "s", .standings = {Standing{}}}, .pull = 0.5, .widen = 1}},
           {Erase{.player = 2}}}) {
    TextBuffer body;
    encode_command(body, command);
    std::deque<std::string> records;
    Cursor cursor;
    append_entry(records, cursor, EntryKind::matches, mark, {{0, 3}}, matches.view());
    append_entry(records, cursor, EntryKind::command, mark, {{0, 3}}, body.view());
    samples.push_back(static_cast<char>(samples.size()) + records[0] +
                      std::string(between_records) + records[1]);
  }
  return samples;
}

void fuzz(std::string_view input) {
  JournalOnly transport(input.substr(1));
  Attempt<JournalReader> reader = JournalReader::open(transport, {});
  if (!reader) return;
  WorkingPool working{std::move(*Pool::create(small_config(input[0]), small_roster()))};
  working.unverifiable = true;
  // The service likewise reads no entry before it has the names of its players.
  const auto is_named = [&](const Entry& entry) {
    return entry.mark.roster_size <= working.pool.roster()->size();
  };
  Pipeline pipeline(one_worker());
  while (replay_matches(working, *reader, pipeline, {.wanted = is_named, .visit = {}})) {
    const Attempt<const Entry*> next = reader->peek();
    if (!next || *next == nullptr || !is_named(**next)) return;
    const Entry entry = reader->take();
    const Attempt<PoolCommand> command = command_of(entry);
    if (!command || !apply_command(working.pool, *command)) return;
    working.cursor.pass(entry);
  }
}

}  // namespace teamskill
