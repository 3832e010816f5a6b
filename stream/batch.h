// The unit of work: some events, and what each stage of the pipeline has made of them.
#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "ratings/rated.h"
#include "sharding/roster.h"
#include "sharding/vocabulary.h"

namespace teamskill {

// A source stops filling a batch at whichever comes first, so that a batch stays in a core's cache.
inline constexpr std::size_t batch_events_max = 1024;
inline constexpr std::size_t batch_bytes_max = std::size_t{1} << 20;
inline constexpr std::size_t event_bytes_max = std::size_t{1} << 20;
// This many readable bytes follow a padded event, so that it can be parsed where it lies.
inline constexpr std::size_t event_padding_bytes = 64;

// A Kafka partition and offset, or the index of a file and a line in it.
struct Place {
  std::int32_t partition = 0;
  std::int64_t offset = 0;

  auto operator<=>(const Place&) const = default;
};

struct RawEvent {
  std::string_view bytes;
  Place place;
  TimeMs arrival = no_time;  // Files have none.
};

// What is remembered of a match to know it again. The hashes are stored, so they may never change.
struct MatchKey {
  std::uint64_t id_low = 0;  // 96 bits of the id's hash; all zero for a match with no id.
  std::uint32_t id_high = 0;
  std::uint32_t content = 0;  // Of the decoded match, whatever its spelling and listing order.

  bool has_id() const { return id_low != 0 || id_high != 0; }
  bool same_id(const MatchKey& other) const {
    return id_low == other.id_low && id_high == other.id_high;
  }
};

// The key of an id, with no content yet. An empty id is no id.
[[nodiscard]] MatchKey match_key(std::string_view id) noexcept;

struct MatchOrigin {
  std::string_view id;
  MatchKey key;
  std::uint32_t event = 0;      // An index into Batch::events.
  std::uint32_t first_tag = 0;  // Into Batch::tags: one value for each tag that was asked for.
};

struct Rejection {
  std::uint32_t event = 0;
  std::string_view reason;  // One of a few fixed words, fit for a metric's label.
  std::string message;      // Names the field and the cause.
  std::string id;           // The match's, if it could be read.
};

struct Duplicate {
  std::uint32_t event = 0;
  Seq seq = 0;  // Of the match that it repeats.
  std::string_view id{};
};

struct PoolSnapshot;

// One thread at a time works on a batch. Batches are reused, to keep their memory.
struct Batch {
  // Filled by `read`.
  std::vector<RawEvent> events;
  bool events_padded = false;
  std::any source_state;  // Whatever keeps the bytes alive. `clear` leaves it, for reuse.

  // Set before `decode`. Whoever numbers the known players from it takes it.
  const Roster* roster_to_search = nullptr;

  // Filled by `decode`. Views point into the events or into `text`.
  MatchList list;
  std::vector<PlayerName> names;     // By seat; not needed for a seat that comes numbered.
  std::vector<MatchOrigin> origins;  // By match.
  std::vector<std::string_view> tags;
  std::vector<Rejection> rejections;  // In event order.
  std::pmr::monotonic_buffer_resource text{std::size_t{1} << 16};
  // The matches come from the journal: numbered, with their `seq` and effective time, and unique.
  bool journalled = false;

  // Filled by `order`, which also takes duplicates and conflicts out of `list` and `origins`.
  std::vector<Duplicate> duplicates;
  PlayerNumber first_newcomer = 0;  // The batch gave out the numbers from here to `roster_size`.
  PlayerNumber roster_size = 0;

  // Filled by `rate`.
  std::vector<Rated> rated;                      // By model; the first is the live one.
  std::shared_ptr<const Vocabulary> vocabulary;  // The live model's.
  std::shared_ptr<PoolSnapshot> after;           // If the pipeline takes snapshots.

  // Filled by `encode`. `clear` leaves it, for reuse.
  std::any sink_state;

  void clear();
};

}  // namespace teamskill
