// What `export --full` adds to the players' records: the whole pool, as lines {"state":"BASE64"}
// that each hold one chunk, as of a checkpoint.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/service/checkpoint.h"

namespace teamskill {

struct FullState {
  Rules rules;
  std::vector<std::string> names;  // By number.
  std::string saved_pool;
};

// False if `write` did.
bool write_full_state(const Committed& state, const std::function<bool(std::string_view)>& write);

// Where the state's lines begin in an export, or its size if it has none.
[[nodiscard]] std::size_t find_full_state(std::string_view text);
[[nodiscard]] Result<FullState> read_full_state(std::string_view lines);

}  // namespace teamskill
