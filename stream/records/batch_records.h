// The records that a rated batch gives rise to. No writer adds a line end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "stream/batch.h"
#include "stream/records/listing_order.h"
#include "stream/records/player_record.h"
#include "stream/records/seat_numbers.h"
#include "stream/records/text_buffer.h"

namespace teamskill {

// A match's numbers are printed once if its players' records follow its own. Keep one for each
// batch or thread: it allocates only while it grows.
class BatchRecords {
 public:
  BatchRecords();

  // Borrows both until the next call. The batch was rated with Detail::full and has `names` for
  // every seat and `origins` for every match; an empty name or id is written as null. `model` is
  // the live one, which nothing may change meanwhile: in a running pipeline, the snapshot's.
  void begin(const Batch& batch, const Model& model, std::uint64_t revision);

  // `match` is an index into `list.matches`, and `seat` into `list.seats`.
  void append_rated(TextBuffer& out, std::size_t match);
  // The player as that seat's match left them. The seat is not anonymous.
  void append_player(TextBuffer& out, std::size_t seat);
  void append_subgroup_key(TextBuffer& out, const SubgroupChange& change);
  void append_subgroup(TextBuffer& out, const SubgroupChange& change);

 private:
  void append_team(TextBuffer& out, std::size_t index);
  void append_seat(TextBuffer& out, std::size_t seat);
  void find_members(const SubgroupChange& change);

  const Batch* batch_ = nullptr;
  std::uint64_t revision_ = 0;
  PlayerWriter players_;
  TextBuffer model_field_;
  SeatNumbers numbers_;
  ListingOrder teams_;
  ListingOrder seats_;
  std::vector<std::string_view> members_;
};

// No rated record of this decoded match is longer, whatever the model makes of it.
[[nodiscard]] std::size_t rated_bytes_max(const Batch& batch, std::size_t match);

// {"quality","draw_probability","teams":[{"win_probability","chemistry"},...]}, with the teams in
// listing order. Given `names`, by seat, each team also lists its `players`.
void append_forecast(TextBuffer& out, const MatchList& list, const Forecasts& forecasts,
                     std::size_t match, std::span<const PlayerName> names = {});

}  // namespace teamskill
