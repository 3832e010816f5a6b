#include "stream/formats/event_decoder.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "stream/formats/event_parser.h"
#include "stream/formats/reasons.h"

namespace teamskill {
namespace {

// Reads a run of events, each by a known shape if it has one and otherwise in full.
class EventReader {
 public:
  EventReader(const JsonPlan& plan, const InputConfig& config, MatchBuilder& builder)
      : plan_(plan),
        spelling_{.config = config, .numbers = {}, .date_order = config.date_order},
        builder_(builder),
        memory_(Memory::of_this_thread()) {}

  void read(std::size_t first, std::size_t last) {
    for (std::size_t event = first; event < last; ++event) {
      const std::string_view bytes = builder_.batch().events[event].bytes;
      if (bytes.size() > event_bytes_max) {
        builder_.begin();
        builder_.reject(event, reason::oversized, "the event is over the limit of 1 MiB");
        continue;
      }
      const char* const text = padded(bytes);
      if (read_by_shape(bytes, text) || read_in_full(event, text, event + 1 < last)) {
        builder_.finish(event);
      }
    }
  }

 private:
  static constexpr std::size_t shapes_max = 4;

  struct Memory {
    static Memory& of_this_thread() {
      thread_local Memory memory;
      return memory;
    }
    std::string padded;
    std::array<EventShape, shapes_max> shapes;  // The latest to be used first.
  };

  const char* padded(std::string_view bytes) {
    if (builder_.batch().events_padded) return bytes.data();
    std::string& copy = memory_.padded;
    if (copy.size() < bytes.size() + event_padding_bytes)
      copy.resize(bytes.size() + event_padding_bytes);
    // simdjson looks at the next byte, which could otherwise change its account of a fault.
    copy[bytes.copy(copy.data(), bytes.size())] = '\n';
    return copy.data();
  }

  void move_to_front(std::size_t shape) {
    for (; shape > 0; --shape) std::swap(memory_.shapes[shape], memory_.shapes[shape - 1]);
  }

  bool read_by_shape(std::string_view bytes, const char* text) {
    for (std::size_t shape = 0; shape < shape_count_ && credit_ > 0; ++shape) {
      MatchDraft& draft = builder_.begin();
      plan_.layout.begin(draft);
      if (memory_.shapes[shape].read(bytes, text, plan_.layout, spelling_, draft)) {
        move_to_front(shape);
        ++credit_;
        return true;
      }
    }
    --credit_;
    return false;
  }

  bool read_in_full(std::size_t event, const char* text, bool more_follow) {
    plan_.layout.begin(builder_.begin());
    if (credit_ <= 0 || !more_follow)
      return parse_event(plan_, spelling_, builder_, event, text, nullptr);
    shape_count_ = std::min(shape_count_, shapes_max - 1);
    if (!parse_event(plan_, spelling_, builder_, event, text, &memory_.shapes[shape_count_]))
      return false;
    move_to_front(shape_count_++);
    return true;
  }

  const JsonPlan& plan_;
  const Spelling spelling_;
  MatchBuilder& builder_;
  Memory& memory_;
  std::size_t shape_count_ = 0;
  // Shapes pay only while more events fit them than not. Once this runs out they are given up.
  std::ptrdiff_t credit_ = 12;
};

JsonPlan checked_plan(const FieldPlaces& mapping, const std::vector<std::string>& tags) {
  return std::move(*JsonPlan::create(mapping, tags));
}

}  // namespace

struct EventDecoder::Plan {
  InputConfig config;
  JsonPlan events;
  JsonPlan lineups;
};

EventDecoder::EventDecoder(const InputConfig& config)
    : plan_(std::make_shared<Plan>(
          Plan{config, checked_plan(config.mapping, config.tags), checked_plan({}, {})})) {}

void EventDecoder::decode(Batch& batch) const {
  MatchBuilder builder(batch, plan_->config);
  decode(builder, 0, batch.events.size());
}

void EventDecoder::decode_lineups(Batch& batch) const {
  MatchBuilder builder(batch, plan_->config, MatchBuilder::Results::ignored);
  EventReader(plan_->lineups, plan_->config, builder).read(0, batch.events.size());
}

void EventDecoder::decode(MatchBuilder& builder, std::size_t first, std::size_t last) const {
  EventReader(plan_->events, plan_->config, builder).read(first, last);
}

}  // namespace teamskill
