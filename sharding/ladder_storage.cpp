// A ladder's stored form: a header, the model's name and what it has learned, the vocabulary, then
// the players, the established subgroups and the one-off records.
#include <algorithm>
#include <cstring>

#include "sharding/ladder_engine.h"

namespace teamskill {
namespace {

constexpr std::uint32_t format_version = 1;
constexpr std::size_t text_bytes_max = std::size_t{1} << 24;
constexpr std::size_t extra_bytes_max = 4096;
constexpr std::size_t record_words_max = std::size_t{1} << 13;
constexpr std::size_t slice_words = std::size_t{1} << 13;
constexpr std::uint64_t count_max = std::uint64_t{1} << 56;

struct Header {
  std::uint32_t model_revision = 0;
  std::uint32_t player_extra_bytes = 0;
  Seq seq = 0;
  std::uint64_t matches = 0;
  std::uint64_t checksum = 0;
  Stamp epoch = 0;
  std::uint64_t player_rows = 0;
  Stamp established_floor = 0;
  std::uint64_t established_evicted = 0;
  Stamp one_offs_complete_from = 0;
  std::uint64_t one_offs_evicted = 0;

  bool plausible() const {
    const auto is_stamp = [&](Stamp stamp) { return stamp >= 1 && stamp <= epoch; };
    return player_extra_bytes <= extra_bytes_max && player_extra_bytes % 8 == 0 &&
           seq < count_max && matches <= seq && is_stamp(epoch) && epoch <= matches + 1 &&
           player_rows < anonymous_player && is_stamp(established_floor) &&
           is_stamp(one_offs_complete_from);
  }
};

constexpr std::array label_sets{&Vocabulary::modes, &Vocabulary::sides, &Vocabulary::stats};

void save_players(const LadderSnapshot& ladder, std::size_t rows, ByteSink& sink) {
  const std::size_t row_bytes = player_row_bytes(ladder.model().traits());
  const std::string unrated(row_bytes, '\0');
  std::size_t written = 0;
  const auto skip_to = [&](std::size_t row) {
    for (; written < row; ++written) sink.write(unrated.data(), row_bytes);
  };
  ladder.for_each_player([&](PlayerNumber player, const PlayerState& row) {
    skip_to(player);
    sink.write(&row, row_bytes);
    ++written;
  });
  skip_to(rows);
}

void save_one_offs(const LadderTables& tables, const SubgroupHorizon& horizon, ByteSink& sink) {
  const OneOffLog& log = tables.subgroups.one_offs;
  std::vector<std::uint64_t> slice;
  for (std::uint64_t position = horizon.one_off_tail; position < horizon.one_off_head;) {
    slice.clear();
    {
      const auto lock = tables.gate.read();
      while (position < horizon.one_off_head && slice.size() < slice_words) {
        position = log.record_from(position);
        const OneOffRecord& record = log.record(position);
        const auto* words = reinterpret_cast<const std::uint64_t*>(&record);
        slice.insert(slice.end(), words, words + record.words);
        position += record.words;
      }
    }
    sink.write(slice.data(), slice.size() * sizeof(std::uint64_t));
  }
  sink.put(std::uint64_t{0});
}

bool load_vocabulary(ByteSource& source, Vocabulary& vocabulary) {
  std::string label;
  for (const auto set : label_sets) {
    for (std::size_t number = 1;; ++number) {
      if (!source.get_text(label, text_bytes_max)) return false;
      if (label.empty()) break;
      if ((vocabulary.*set).add(label) != number) return false;
    }
  }
  return true;
}

// A later revision of a model may have added bytes to the row; they start as zeros.
bool load_players(ByteSource& source, const Header& header, RowTable<PlayerState>& rows,
                  std::uint64_t& rated) {
  const std::size_t stored_bytes = sizeof(PlayerState) + header.player_extra_bytes;
  std::string stored(stored_bytes, '\0');
  for (PlayerNumber player = 0; player < header.player_rows; ++player) {
    if (!source.read(stored.data(), stored_bytes)) return false;
    rows.grow_to(player + 1);
    PlayerState& row = rows[player];
    std::memcpy(static_cast<void*>(&row), stored.data(), std::min(stored_bytes, rows.row_bytes()));
    if (row.seq > header.seq) return false;
    if (has_rating(row)) ++rated;
  }
  return true;
}

bool load_established(ByteSource& source, const Header& header, EstablishedTable& table) {
  table.restore_evictions(header.established_evicted, header.established_floor);
  std::vector<PlayerNumber> members;
  for (std::uint32_t size = 0; source.get(size);) {
    if (size == 0) return true;
    if (size < 2 || size > match_players_max) return false;
    members.resize(size);
    if (!source.read(members.data(), size * sizeof(PlayerNumber))) return false;
    const SubgroupKey key{members};
    const std::uint64_t hash = key.hash();
    table.prefetch(hash);
    EstablishedTable::Version version;
    if (!source.get(version) || version.seq > header.seq ||
        version.stamp < header.established_floor || version.stamp > header.epoch) {
      return false;
    }
    const auto row = table.allocate(size);
    table.insert(row, hash, key);
    table.write(row, version);
  }
  return false;
}

bool load_one_offs(ByteSource& source, const Header& header, LadderTables& tables) {
  OneOffLog& log = tables.subgroups.one_offs;
  const auto alone = make_workers(1);
  auto lock = tables.gate.write();
  std::vector<std::uint64_t> words;
  for (std::uint64_t first = 0; source.get(first);) {
    if (first == 0) {
      log.restore_evictions(header.one_offs_evicted, header.one_offs_complete_from);
      return true;
    }
    const auto count = static_cast<std::uint32_t>(first);
    if (count == 0 || count > record_words_max) return false;
    words.resize(count);
    words.front() = first;
    if (!source.read(words.data() + 1, (count - 1) * sizeof first) ||
        !log.restore(words, header.epoch, *alone, lock)) {
      return false;
    }
  }
  return false;
}

}  // namespace

void LadderSnapshot::save(ByteSink& sink) const {
  const ModelTraits& traits = model().traits();
  const LadderTotals& totals = moment_->totals;
  sink.put(format_version);
  sink.put(Header{traits.revision, static_cast<std::uint32_t>(traits.player_extra_bytes),
                  totals.seq, totals.matches, totals.checksum, moment_->epoch, moment_->player_rows,
                  moment_->subgroups.established_floor, totals.subgroups.established.evicted,
                  totals.matches + 1 - totals.subgroups.one_off.reach_matches,
                  totals.subgroups.one_off.evicted});
  sink.put_text(traits.name);
  sink.put_text(model().learned());
  for (const auto set : label_sets) {
    for (const std::string& label : std::span(((*vocabulary()).*set).names()).subspan(1)) {
      sink.put_text(label);
    }
    sink.put_text("");
  }
  save_players(*this, moment_->player_rows, sink);
  for_each_established(
      [&](std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq, Stamp stamp) {
        sink.put(static_cast<std::uint32_t>(members.size()));
        sink.write(members.data(), members.size_bytes());
        sink.put(EstablishedTable::Version{state, seq, stamp});
      });
  sink.put(std::uint32_t{0});
  save_one_offs(*tables_, moment_->subgroups, sink);
}

Result<Ladder> Ladder::load(ByteSource& source, std::unique_ptr<Model> model,
                            const SubgroupBudget& budget) {
  const auto damaged = [](const char* part) {
    return Error{std::string("the stored ratings are damaged in their ") + part};
  };
  std::uint32_t version = 0;
  if (!source.get(version)) return damaged("header");
  if (version != format_version) {
    return Error{"the stored ratings have format " + std::to_string(version) +
                 ", which needs a later release of teamskill"};
  }
  Header header;
  std::string name;
  std::string learned;
  if (!source.get(header) || !header.plausible() || !source.get_text(name, id_bytes_max) ||
      !source.get_text(learned, text_bytes_max)) {
    return damaged("header");
  }
  TEAMSKILL_TRY(check_same_model(name, model->traits().name));
  TEAMSKILL_TRY(model->restore(learned));

  Ladder ladder(std::move(model), budget);
  Engine& engine = *ladder.engine_;
  engine.totals.seq = header.seq;
  engine.totals.matches = header.matches;
  engine.totals.checksum = header.checksum;
  engine.epoch = header.epoch;
  if (header.matches >= engine.epoch_end()) return damaged("header");

  auto vocabulary = std::make_shared<Vocabulary>();
  if (!load_vocabulary(source, *vocabulary)) return damaged("labels");
  engine.vocabulary = std::move(vocabulary);
  LadderTables& tables = *engine.tables;
  if (!load_players(source, header, tables.players.rows, engine.totals.players)) {
    return damaged("players");
  }
  if (!load_established(source, header, tables.subgroups.established) ||
      !load_one_offs(source, header, tables)) {
    return damaged("subgroups");
  }
  return ladder;
}

}  // namespace teamskill
