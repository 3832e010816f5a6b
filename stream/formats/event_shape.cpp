#include "stream/formats/event_shape.h"

#include <algorithm>
#include <bit>

#include "stream/formats/json_scalar.h"
#include "stream/formats/short_text.h"
#include "stream/formats/utf8.h"

namespace teamskill {
namespace {

constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
constexpr std::uint64_t high_bits = 0x80 * each_byte;

// The first quote, backslash or control character from `at` on, or somewhere from `end` on. The
// bytes that are passed, and a few more, are merged into `seen`.
const char* find_string_end(const char* at, const char* end, std::uint64_t& seen) {
  for (; at < end; at += sizeof(std::uint64_t)) {
    const auto word = load_word<std::uint64_t>(at);
    seen |= word;
    const std::uint64_t borrows = ((word ^ '"' * each_byte) - each_byte) |
                                  ((word ^ '\\' * each_byte) - each_byte) | (word - ' ' * each_byte);
    const std::uint64_t found = borrows & ~word & high_bits;
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
  return at;
}

bool ends_bare_value(char c) { return c == ',' || c == '}' || c == ']' || is_space(c); }

}  // namespace

void EventShape::begin(const char* event) {
  steps_.clear();
  words_.clear();
  noted_ = event;
}

EventShape::Gap EventShape::note_gap(const char* end) {
  const std::string_view text(noted_, end);
  const Gap gap{static_cast<std::uint32_t>(words_.size()), static_cast<std::uint32_t>(text.size())};
  for (std::size_t at = 0; at < text.size(); at += sizeof(std::uint64_t)) {
    const std::string_view part = text.substr(at, sizeof(std::uint64_t));
    words_.push_back({first_word(part), ~std::uint64_t{0} >> (64 - 8 * part.size())});
  }
  return gap;
}

void EventShape::note_value(const char* begin, const char* end) {
  steps_.push_back({Action::skip, note_gap(begin), {}});
  noted_ = end;
}

void EventShape::note_use(const Target& target) {
  if (steps_.back().action != Action::skip) return add(Action::use_again, target);
  steps_.back().action = Action::use;
  steps_.back().target = target;
  // The commonest two steps are made one.
  if (target.field == Field::player && steps_.size() > 1 &&
      steps_[steps_.size() - 2].action == Action::add_player) {
    const Gap gap = steps_.back().gap;
    steps_.pop_back();
    steps_.back().action = Action::add_named_player;
    steps_.back().gap = gap;
  }
}

void EventShape::end(const char* event_end) { last_gap_ = note_gap(event_end); }

[[gnu::always_inline]] inline bool EventShape::take_gap(Gap gap, const char*& at,
                                                        const char* end) const {
  if (end - at < gap.size) return false;
  const Word* word = words_.data() + gap.first_word;
  std::size_t checked = 0;
  do {  // No gap is empty.
    if ((load_word<std::uint64_t>(at + checked) & word->mask) != word->bytes) return false;
    ++word;
    checked += sizeof(std::uint64_t);
  } while (checked < gap.size);
  at += gap.size;
  return true;
}

[[gnu::flatten]] bool EventShape::read(std::string_view event, const char* padded, const Layout& layout,
                      const Spelling& spelling, MatchDraft& draft) const {
  const char* at = padded;
  const char* const end = padded + event.size();
  std::uint64_t seen = 0;
  JsonScalar value;
  for (const Step& step : steps_) {
    if (step.action >= Action::skip) {
      if (!take_gap(step.gap, at, end)) return false;
      const char* start = at;
      if (*at == '"') {
        at = find_string_end(++start, end, seen);
        if (at >= end || *at != '"') return false;
        value.text = {event.data() + (start - padded), static_cast<std::size_t>(at++ - start)};
        value.kind = JsonKind::string;
      } else {
        while (at < end && !ends_bare_value(*at)) ++at;
        value.text = {event.data() + (start - padded), static_cast<std::size_t>(at - start)};
        value.kind = kind_of_bare(value.text);
        if (value.kind == JsonKind::broken) return false;
      }
    }
    if (step.action == Action::add_named_player) {
      if (value.kind > JsonKind::integer) return false;
      draft.add_player(step.target.team, value.text);
    } else if (step.action == Action::use || step.action == Action::use_again) {
      if (set_from_json(draft, step.target, value, spelling) != nullptr) return false;
    } else if (step.action == Action::add_team) {
      layout.add_team(draft).name = step.target.name;
    } else if (step.action == Action::add_player) {
      draft.add_player(step.target.team);
    }
  }
  return take_gap(last_gap_, at, end) && at == end && ((seen & high_bits) == 0 || is_utf8(event));
}

}  // namespace teamskill
