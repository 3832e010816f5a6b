// Turns a history's batches into the events that a replay sends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "stream/files/history.h"
#include "stream/load/parcel.h"
#include "stream/records/event_record.h"

namespace teamskill {

struct PackerOptions {
  std::uint64_t copies = 1;   // Of each match, each among its own copy of the players.
  std::string id_suffix;      // Makes the matches new to a pool that has seen the history.
  bool skip_invalid = false;  // Otherwise a bad event is sent, for the service to reject.
  bool lower_score_wins = false;
};

// A JSON event goes as it is. A CSV row, or a match that needs other ids, is written anew.
class Packer {
 public:
  // The parcels last until it returns. False stops the packing.
  using Sink = std::function<bool(std::span<ReplayParcel>)>;

  Packer(const History& history, PackerOptions options, Sink sink);

  // False if the sink stopped it. Fails on a bad event that cannot be sent and is not skipped.
  Result<bool> pack(const Batch& batch);
  std::uint64_t skipped() const { return skipped_; }

 private:
  Status pack_invalid(const Batch& batch, const Rejection& rejection);
  bool pack_match(const Batch& batch, std::size_t match);
  void rewrite(const Batch& batch, const Match& match, std::uint64_t copy, ReplayParcel& parcel);
  std::string_view with_suffix(std::string_view id, std::string_view suffix);
  std::string_view keep(std::string_view first, std::string_view second = {});
  bool flush();

  const History& history_;
  PackerOptions options_;
  Sink sink_;
  EventWriter events_;
  TextBuffer scratch_;
  std::vector<PlayerName> names_;
  std::pmr::monotonic_buffer_resource text_;
  std::size_t text_bytes_ = 0;
  std::vector<ReplayParcel> parcels_;
  std::uint64_t skipped_ = 0;
};

}  // namespace teamskill
