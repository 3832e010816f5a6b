// The journal: numbered entries, each a batch of matches or a command, with the state it left.
// An entry that is too long for one record takes several, all in one transaction.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "stream/pool.h"
#include "stream/storage/transport.h"

namespace teamskill {

using Positions = std::map<std::int32_t, std::int64_t>;  // The next offset, by input partition.

[[nodiscard]] std::vector<Place> places_of(const Positions& positions);

// The pool's state after an entry.
struct Mark {
  Seq seq = 0;
  std::uint64_t rated = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t rejected = 0;
  std::uint64_t revision = 0;
  PlayerNumber roster_size = 0;
  std::uint64_t checksum = 0;  // LadderTotals::checksum, which a replay must reach.
  std::uint64_t effort = 0;    // What a replay from the start costs, in matches of up to 8 players.

  static Mark of(const PoolSnapshot& snapshot, std::uint64_t effort);
  // Sets the totals that rating the journal's matches does not give.
  void restore(PoolTotals& totals) const;

  static auto fields(auto& self) {
    return std::tie(self.seq, self.rated, self.duplicates, self.rejected, self.revision,
                    self.roster_size, self.checksum, self.effort);
  }
};

enum class EntryKind : std::uint8_t { matches, command };

struct Entry {
  std::uint64_t number = 0;  // From 1, with no gaps.
  std::uint64_t digest = 0;
  std::int64_t offset = 0;
  EntryKind kind = EntryKind::matches;
  Mark mark;
  Positions moved;  // The input partitions that it advanced.
  std::string body;
};

// A place in the journal: just after an entry.
struct Cursor {
  std::uint64_t entry = 0;
  std::uint64_t digest = 0;  // Of that entry, to know the journal again.
  std::int64_t offset = 0;   // Of an entry no later than that one.
  Mark mark;
  Positions positions;

  void pass(const Entry& next);

  static auto fields(auto& self) {
    return std::tie(self.entry, self.digest, self.offset, self.mark, self.positions);
  }
};

// Adds the records of the entry that follows `cursor`, and moves all but its `offset` past it.
void append_entry(std::deque<std::string>& records, Cursor& cursor, EntryKind kind,
                  const Mark& mark, const Positions& positions, std::string_view body);

// Reads the entries after a cursor. A journal that is damaged, has a gap or does not hold the
// cursor's own entry is a lasting fault. After any fault, open another reader.
class JournalReader {
 public:
  static Attempt<JournalReader> open(Transport& transport, const Cursor& cursor);
  // From whichever entry is now the first.
  static Attempt<JournalReader> open_earliest(Transport& transport);

  // The next entry, or null if none is at hand. It stays the next until `take`.
  Attempt<const Entry*> peek();
  // For an entry that is known to be committed: waits for it.
  Attempt<const Entry*> await();
  Entry take();

  // One past the last record read.
  std::int64_t offset() const { return offset_; }
  // Roughly, how many matches were committed when the reader was opened and are still unread.
  std::uint64_t matches_behind() const;

 private:
  JournalReader(Transport& transport, const Cursor& cursor);
  Attempt<> reopen();
  Attempt<> add(const LogRecord& record);
  Attempt<> complete();

  Transport* transport_;
  std::unique_ptr<LogReader> log_;
  std::int64_t offset_;
  std::uint64_t last_number_;
  std::optional<std::uint64_t> digest_to_find_;  // Until the cursor's own entry has been passed.
  bool starts_anywhere_ = false;
  Entry entry_;
  std::uint32_t parts_ = 0;  // Read so far, of an entry that is not whole yet.
  bool whole_ = false;
};

}  // namespace teamskill
