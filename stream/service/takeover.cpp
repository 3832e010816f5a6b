#include "stream/service/takeover.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace teamskill {
namespace {

// Empty if the position is sound.
std::string describe_gap(std::int32_t partition, std::int64_t position, const Extent* extent) {
  if (extent == nullptr) {
    return fmt::format("input partition {} was read up to offset {} and no longer exists",
                       partition, position);
  }
  if (position < extent->first) {
    return fmt::format(
        "input partition {} has a gap: the saved position is {} and the earliest offset kept is "
        "{}, so offsets {} to {} were never rated",
        partition, position, extent->first, position, extent->first - 1);
  }
  if (position > extent->end) {
    return fmt::format(
        "input partition {} ends at offset {}, before the saved position {}: it was cut or made "
        "anew",
        partition, extent->end, position);
  }
  return {};
}

}  // namespace

Attempt<std::optional<Configure>> configuration_to_journal(const PoolContext& context,
                                                           WorkingPool& working) {
  const Rules& asked = context.rules;
  Configure next{context.transport.group(), asked, asked, working.model().traits().revision};
  if (working.cursor.entry == 0) return std::optional(next);

  const Configure& held = working.ledger->configuration;
  if (held.group != next.group) {
    return lasting_fault(
        fmt::format("its journal belongs to the consumer group '{}', not '{}': start with -G {}",
                    held.group, next.group, held.group));
  }
  // A rebuild stands for as long as the process is started just as it was before it.
  if (asked == held.started_with) next.rules = held.rules;
  if (next.rules.model.name != held.rules.model.name) {
    return lasting_fault(fmt::format(
        "it is rated with the model {0}, not {1}: start with -m {0}, and use `teamskill admin "
        "rebuild -m {1}` to change it",
        held.rules.model.name, next.rules.model.name));
  }
  next.restates_ratings = !working.matches_journal();
  const bool same = !next.restates_ratings && next.rules == held.rules &&
                    next.started_with == held.started_with &&
                    next.code_revision == held.code_revision;
  return same ? std::nullopt : std::optional(next);
}

Attempt<> read_to_end(Follower& follower) {
  follower.close();
  // The names and the journal are read one after the other, so they also disagree when a newer
  // owner commits in between. Only damage looks the same on a second reading.
  std::optional<std::pair<std::size_t, std::uint64_t>> misfit;
  while (true) {
    const auto progress = follower.advance();
    TEAMSKILL_TRY(progress);
    if (*progress == Follower::Progress::moved) continue;
    const std::size_t named = follower.names().roster()->size();
    if (*progress == Follower::Progress::at_end &&
        named == follower.working().cursor.mark.roster_size) {
      return done;
    }
    const std::pair reached(named, follower.working().cursor.entry);
    if (!misfit) {
      misfit = reached;
      follower.close();
      continue;
    }
    if (*misfit != reached) {
      return Fault{Fault::Kind::fenced, "another process is writing to the journal"};
    }
    return lasting_fault(fmt::format(
        "the {} stored names do not fit the journal after entry {}: restore both from one backup",
        named, follower.working().cursor.entry));
  }
}

Attempt<> fit_positions(const PoolContext& context, std::span<const Extent> extents,
                        Positions& positions) {
  for (auto& [partition, position] : positions) {
    const auto found = std::ranges::find(extents, partition, &Extent::partition);
    const Extent* extent = found == extents.end() ? nullptr : &*found;
    if (extent == nullptr && position == 0) continue;
    const std::string gap = describe_gap(partition, position, extent);
    if (gap.empty()) continue;
    if (!context.settings.skip_input_gaps) {
      return lasting_fault(gap + ". To go on all the same, start with --skip-input-gaps");
    }
    spdlog::warn("pool {}: {}; going on from what there is", context.name, gap);
    position = extent == nullptr ? 0 : extent->first;
  }
  return done;
}

}  // namespace teamskill
