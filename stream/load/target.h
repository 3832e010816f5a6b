#pragma once

#include <span>

#include "ratings/result.h"
#include "stream/load/parcel.h"

namespace teamskill {

// Where a replay sends. It tells its ledger of each answer. One thread at a time may use it.
class ReplayTarget {
 public:
  virtual ~ReplayTarget() = default;

  // Sends in order. The ledger already has the parcels.
  virtual Status send(std::span<const ReplayParcel> parcels) = 0;
  // Lets nothing wait to fill a batch, because the sender has caught up and is about to rest.
  virtual Status flush() { return {}; }
  // Returns once all is delivered and answered, or once answers have stopped coming.
  virtual Status drain() = 0;
};

}  // namespace teamskill
