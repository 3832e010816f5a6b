#include "stream/load/packer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace teamskill {
namespace {

// However many copies are asked for, no more than this is held at once.
constexpr std::size_t held_bytes_max = 256 << 10;

}  // namespace

Packer::Packer(const History& history, PackerOptions options, Sink sink)
    : history_(history),
      options_(std::move(options)),
      sink_(std::move(sink)),
      events_({.tag_names = {}, .lower_score_wins = options_.lower_score_wins}) {}

Result<bool> Packer::pack(const Batch& batch) {
  names_.resize(batch.names.size());
  auto rejection = batch.rejections.begin();
  for (std::size_t match = 0; match <= batch.origins.size(); ++match) {
    const bool past_last = match == batch.origins.size();
    for (; rejection != batch.rejections.end() &&
           (past_last || rejection->event < batch.origins[match].event);
         ++rejection) {
      TEAMSKILL_TRY(pack_invalid(batch, *rejection));
    }
    if (!past_last && !pack_match(batch, match)) return false;
  }
  return flush();
}

Status Packer::pack_invalid(const Batch& batch, const Rejection& rejection) {
  const RawEvent& event = batch.events[rejection.event];
  if (options_.skip_invalid) {
    ++skipped_;
  } else if (history_.is_json(event.place) && !event.bytes.empty() &&
             event.bytes.size() <= event_bytes_max) {
    parcels_.push_back({.bytes = event.bytes, .id = rejection.id, .valid = false});
  } else {
    return Error{history_.describe(batch, rejection) + " (--skip-invalid leaves such rows out)"};
  }
  return {};
}

bool Packer::pack_match(const Batch& batch, std::size_t match) {
  const MatchOrigin& origin = batch.origins[match];
  const RawEvent& event = batch.events[origin.event];
  const bool as_it_is =
      options_.copies == 1 && options_.id_suffix.empty() && history_.is_json(event.place);
  for (std::uint64_t copy = 0; copy < options_.copies; ++copy) {
    ReplayParcel& parcel =
        parcels_.emplace_back(ReplayParcel{.bytes = event.bytes,
                                           .id = origin.id,
                                           .content = origin.key.content,
                                           .time = batch.list.matches[match].time});
    if (!as_it_is) rewrite(batch, batch.list.matches[match], copy, parcel);
    if (text_bytes_ > held_bytes_max && !flush()) return false;
  }
  return true;
}

void Packer::rewrite(const Batch& batch, const Match& match, std::uint64_t copy,
                     ReplayParcel& parcel) {
  // The first copy has a suffix too, or a player called "ana~2" would meet her own copy.
  const std::string suffix = options_.copies == 1 ? "" : fmt::format("~{}", copy + 1);
  for (std::size_t seat = match.first_seat; seat < match.first_seat + match.seat_count; ++seat) {
    const bool anonymous = batch.list.seats[seat].player == anonymous_player;
    const std::string_view name =
        with_suffix(batch.names[seat].text(), anonymous ? std::string_view() : suffix);
    names_[seat] = {.data = name.data(), .size = static_cast<std::uint32_t>(name.size())};
  }
  if (!parcel.id.empty())
    parcel.id = with_suffix(with_suffix(parcel.id, options_.id_suffix), suffix);
  scratch_.clear();
  events_.append(scratch_, batch.list, match, parcel.id, names_);
  parcel.bytes = keep(scratch_.view());
}

std::string_view Packer::with_suffix(std::string_view id, std::string_view suffix) {
  if (suffix.empty()) return id;
  if (id.size() + suffix.size() <= id_bytes_max) return keep(id, suffix);
  const MatchKey hash = match_key(id);
  return keep(fmt::format("{:x}{:016x}", hash.id_high, hash.id_low), suffix);
}

std::string_view Packer::keep(std::string_view first, std::string_view second) {
  const std::size_t bytes = first.size() + second.size();
  auto* const text = static_cast<char*>(text_.allocate(bytes, 1));
  std::ranges::copy(second, std::ranges::copy(first, text).out);
  text_bytes_ += bytes;
  return {text, bytes};
}

bool Packer::flush() {
  const bool go_on = parcels_.empty() || sink_(parcels_);
  parcels_.clear();
  text_.release();
  text_bytes_ = 0;
  return go_on;
}

}  // namespace teamskill
