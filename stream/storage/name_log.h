// The stored roster: blocks of consecutive players' names, keyed by the first one's number. Erasing
// a name writes its block again without it, and compaction then removes the old block.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sharding/roster.h"
#include "stream/storage/transport.h"

namespace teamskill {

struct NameBlock {
  std::string key;
  std::string value;
};

// Keeps a roster and the log in step. One thread at a time may use it.
class NameLog {
 public:
  explicit NameLog(std::shared_ptr<Roster> roster) : roster_(std::move(roster)) {}

  // Adds to the roster what has arrived; the first call after `close` reads all that is committed.
  Attempt<> follow(Transport& transport);
  void close() { log_.reset(); }

  // The blocks that store the roster's players up to this number, who then count as stored.
  std::vector<NameBlock> store(PlayerNumber roster_size);
  // The block that replaces a stored player's, now that the roster has erased them.
  NameBlock rewrite(PlayerNumber player) const;

  const std::shared_ptr<Roster>& roster() const { return roster_; }

 private:
  Attempt<> read(Transport& transport);
  bool apply(PlayerNumber first, std::string_view value);
  // Moves `next` on, up to `end` or until the block is full.
  NameBlock encode(PlayerNumber& next, PlayerNumber end) const;

  std::shared_ptr<Roster> roster_;
  std::vector<PlayerNumber> block_starts_;
  PlayerNumber stored_ = 0;
  // Compaction leaves a rewritten block behind later ones, which wait here for it.
  std::map<PlayerNumber, std::string> early_;
  std::unique_ptr<LogReader> log_;
  std::int64_t offset_ = 0;
};

}  // namespace teamskill
