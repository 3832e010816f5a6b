// The events of one feed mostly differ only in their values: every key, bracket and space is the
// same. So the decoder notes what it did with one event, and reads the next by checking that the
// text between the values is unchanged. That proves it to be sound JSON of the same structure, with
// no parsing and no looking up of keys. Whatever does not fit is parsed in full.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "stream/formats/layout.h"
#include "stream/formats/match_draft.h"

namespace teamskill {

// It borrows names from the event that it was learned from, and so is good for one batch.
class EventShape {
 public:
  // Learning: `begin`, then what is done with the event's text in order, and then `end`.
  void begin(const char* event);
  void note_value(const char* begin, const char* end);
  void note_team(std::string_view name) { add(Action::add_team, {.name = name}); }
  void note_player(std::size_t team) { add(Action::add_player, {.team = team}); }
  void note_use(const Target& target);  // Of the latest value.
  void end(const char* event_end);

  // Fills a draft that the layout has begun. False if the event has another shape, an escape or a
  // value that will not do. `padded` is the event, or a copy of it, with padding.
  [[nodiscard]] bool read(std::string_view event, const char* padded, const Layout& layout,
                          const Spelling& spelling, MatchDraft& draft) const;

 private:
  enum class Action : std::uint8_t {
    add_named_player,  // Reads a string, whose quotes are in the gaps.
    use,               // Reads any value.
    skip,              // Likewise.
    use_again,         // The value before.
    add_team,
    add_player,
  };

  // Eight bytes of the text between values, or the fewer that `mask` covers.
  struct Word {
    std::uint64_t bytes = 0;
    std::uint64_t mask = 0;
  };

  struct Gap {
    Word first;
    std::uint32_t size = 0;
    std::uint32_t rest = 0;  // Where the further words start in `words_`.
  };

  struct Step {
    Action action = Action::skip;
    Gap gap;  // Before the value.
    Target target;
  };

  void add(Action action, const Target& target) { steps_.push_back({action, {}, target}); }
  Gap note_gap(const char* begin, const char* end);
  bool take_gap(const Gap& gap, const char*& at, const char* end) const;

  std::vector<Step> steps_;
  std::vector<Word> words_;
  Gap last_gap_;

  // While learning.
  const char* gap_begin_ = nullptr;
  const char* value_begin_ = nullptr;
  const char* value_end_ = nullptr;
};

}  // namespace teamskill
