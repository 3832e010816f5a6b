#include "stream/formats/event_shape.h"

#include <utility>

#include "sharding/short_text.h"
#include "stream/formats/json_scalar.h"
#include "stream/formats/string_stops.h"
#include "stream/formats/utf8.h"

namespace teamskill {
namespace {

bool ends_bare_value(char c) { return c == ',' || c == '}' || c == ']' || is_space(c); }

}  // namespace

void EventShape::begin(const char* event) {
  steps_.clear();
  words_.clear();
  value_end_ = event;
}

EventShape::Gap EventShape::note_gap(const char* begin, const char* end) {
  const std::string_view text(begin, end);
  const auto word_at = [&](std::size_t at) {
    const std::string_view part = text.substr(at, sizeof(std::uint64_t));
    return Word{first_word(part),
                part.size() < 8 ? (std::uint64_t{1} << 8 * part.size()) - 1 : ~std::uint64_t{0}};
  };
  const Gap gap{word_at(0), static_cast<std::uint32_t>(text.size()),
                static_cast<std::uint32_t>(words_.size())};
  for (std::size_t at = 8; at < text.size(); at += 8) words_.push_back(word_at(at));
  return gap;
}

void EventShape::note_value(const char* begin, const char* end) {
  gap_begin_ = std::exchange(value_end_, end);
  value_begin_ = begin;
  steps_.push_back({Action::skip, note_gap(gap_begin_, begin), {}});
}

void EventShape::note_use(const Target& target) {
  if (steps_.back().action != Action::skip) return add(Action::use_again, target);
  steps_.back().action = Action::use;
  steps_.back().target = target;
  // The commonest two steps are made one.
  if (target.field == Field::player && *value_begin_ == '"' && steps_.size() > 1 &&
      steps_[steps_.size() - 2].action == Action::add_player) {
    steps_.pop_back();
    steps_.back().action = Action::add_named_player;
    steps_.back().gap = note_gap(gap_begin_, value_begin_ + 1);
    --value_end_;
  }
}

void EventShape::end(const char* event_end) { last_gap_ = note_gap(value_end_, event_end); }

bool EventShape::take_gap(const Gap& gap, const char*& at, const char* end) const {
  const auto fits = [&](const Word& word, std::size_t offset) {
    return (load_word<std::uint64_t>(at + offset) & word.mask) == word.bytes;
  };
  if (end - at < gap.size || !fits(gap.first, 0)) return false;
  for (std::size_t offset = 8, word = gap.rest; offset < gap.size; offset += 8, ++word) {
    if (!fits(words_[word], offset)) return false;
  }
  at += gap.size;
  return true;
}

[[gnu::flatten]] bool EventShape::read(std::string_view event, const char* padded,
                                       const Layout& layout, const Spelling& spelling,
                                       MatchDraft& draft) const {
  const char* at = padded;
  const char* const end = padded + event.size();
  const auto lasting = [&](const char* start) {
    return std::string_view(event.data() + (start - padded), static_cast<std::size_t>(at - start));
  };
  thread_local std::vector<char> memory;
  const StringStops stops({padded, event.size()}, memory);
  const auto string_end = [&](const char* start) { return padded + stops.next(start - padded); };
  JsonScalar value;
  for (const Step& step : steps_) {
    if (step.action == Action::add_named_player) [[likely]] {
      if (!take_gap(step.gap, at, end)) return false;
      const char* const start = std::exchange(at, string_end(at));
      value = {lasting(start), JsonKind::string};
      draft.add_player(step.target.team, value.text);
      continue;
    }
    if (step.action <= Action::skip) {
      if (!take_gap(step.gap, at, end)) return false;
      const char* start = at;
      if (*at == '"') {
        at = string_end(++start);
        if (at >= end || *at != '"') return false;
        value = {lasting(start), JsonKind::string};
        ++at;
      } else {
        while (at < end && is_digit(*at)) ++at;
        const bool is_whole = at > start && *start != '0' && ends_bare_value(*at);
        while (at < end && !ends_bare_value(*at)) ++at;
        value = {lasting(start), is_whole ? JsonKind::integer : kind_of_bare(lasting(start))};
        if (value.kind == JsonKind::broken) return false;
      }
    }
    if (step.action == Action::use || step.action == Action::use_again) {
      if (set_from_json(draft, step.target, value, spelling) != nullptr) return false;
    } else if (step.action == Action::add_team) {
      store(layout.add_team(draft).name, step.target.name);
    } else if (step.action == Action::add_player) {
      draft.add_player(step.target.team);
    }
  }
  return take_gap(last_gap_, at, end) && at == end && (stops.is_surely_ascii() || is_utf8(event));
}

}  // namespace teamskill
