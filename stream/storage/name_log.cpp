#include "stream/storage/name_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "stream/storage/checksum.h"
#include "stream/storage/wire.h"

namespace teamskill {
namespace {

// A block is a checksum of the rest, seeded with its first number; this version; and the names.
constexpr std::uint64_t names_version = 1;
constexpr std::size_t block_bytes_full = 256 << 10;

}  // namespace

Attempt<> NameLog::follow(Transport& transport) {
  auto outcome = read(transport);
  if (!outcome) close();
  return outcome;
}

Attempt<> NameLog::read(Transport& transport) {
  if (!log_) {
    auto log = transport.open_log(Topic::names, offset_);
    TEAMSKILL_TRY(log);
    log_ = std::move(*log);
  }
  while (true) {
    const auto next = log_->next();
    TEAMSKILL_TRY(next);
    if (!next->has_value()) return done;
    const auto& [offset, record] = **next;

    PlayerNumber first = 0;
    std::from_chars(record.key.data(), record.key.data() + record.key.size(), first);
    WireReader wire(record.value);
    const auto checksum = wire.raw<std::uint64_t>();
    bool sound = !wire.failed() && checksum == checksum_of(wire.rest(), first);
    if (const std::uint64_t version = wire.number(); sound && version != names_version) {
      return lasting_fault(
          fmt::format("the names have format {}, which needs a newer teamskill", version));
    }
    if (sound && first > stored_) {
      early_[first] = wire.rest();
    } else {
      sound = sound && apply(first, wire.rest());
    }
    while (sound && !early_.empty() && early_.begin()->first <= stored_) {
      sound = apply(early_.begin()->first, early_.begin()->second);
      early_.erase(early_.begin());
    }
    if (!sound) return lasting_fault(fmt::format("the names are damaged at offset {}", offset));
    offset_ = offset + 1;
  }
}

bool NameLog::apply(PlayerNumber first, std::string_view value) {
  std::vector<std::string_view> names;
  WireReader wire(value);
  while (!wire.rest().empty()) names.push_back(wire.text());
  if (wire.failed()) return false;

  if (first == stored_) {
    block_starts_.push_back(first);
    stored_ += static_cast<PlayerNumber>(names.size());
    return roster_->append(names);
  }
  if (names.size() > stored_ - first) return false;
  for (PlayerNumber index = 0; index < names.size(); ++index) {
    if (names[index].empty()) roster_->erase(first + index);
  }
  return true;
}

NameBlock NameLog::encode(PlayerNumber& next, PlayerNumber end) const {
  const PlayerNumber first = next;
  TextBuffer names;
  WireWriter wire(names);
  wire.number(names_version);
  for (; next < end && names.size() < block_bytes_full; ++next) wire.text(roster_->name(next));

  const std::uint64_t checksum = checksum_of(names.view(), first);
  // Fixed in width, so that keys sort as their numbers do.
  NameBlock block{fmt::format("{:010}", first), std::string(bytes_of(checksum))};
  block.value += names.view();
  return block;
}

std::vector<NameBlock> NameLog::store(PlayerNumber roster_size) {
  std::vector<NameBlock> blocks;
  while (stored_ < roster_size) {
    block_starts_.push_back(stored_);
    blocks.push_back(encode(stored_, roster_size));
  }
  return blocks;
}

NameBlock NameLog::rewrite(PlayerNumber player) const {
  TEAMSKILL_CHECK(player < stored_);
  const auto after = std::ranges::upper_bound(block_starts_, player);
  PlayerNumber next = *(after - 1);
  return encode(next, after == block_starts_.end() ? stored_ : *after);
}

}  // namespace teamskill
