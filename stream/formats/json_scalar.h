// JSON's strings, numbers and words, kept as text until a field wants them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "stream/formats/match_draft.h"
#include "stream/formats/words.h"

namespace teamskill {

enum class JsonKind : std::uint8_t { string, integer, fraction, boolean, null, broken };

struct JsonScalar {
  std::string_view text;  // Of a string, without its quotes and escapes.
  JsonKind kind = JsonKind::null;
};

// Of a value that has no quotes. simdjson checks only what it is asked to convert, and cannot
// convert a long integer, so the grammar is checked here and an integer id stays exact.
inline JsonKind kind_of_bare(std::string_view text) {
  std::size_t at = text.starts_with('-') ? 1 : 0;
  const auto take_digits = [&] {
    const std::size_t from = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    return at - from;
  };
  const auto take = [&](char one, char other) {
    const bool found = at < text.size() && (text[at] == one || text[at] == other);
    at += found;
    return found;
  };
  const std::size_t whole = take_digits();
  if (whole == 0) {
    if (text == "true" || text == "false") return JsonKind::boolean;
    return text == "null" ? JsonKind::null : JsonKind::broken;
  }
  if (whole > 1 && text[at - whole] == '0') return JsonKind::broken;
  if (at == text.size()) return JsonKind::integer;
  if (take('.', '.') && take_digits() == 0) return JsonKind::broken;
  if (take('e', 'E')) {
    take('+', '-');
    if (take_digits() == 0) return JsonKind::broken;
  }
  return at == text.size() ? JsonKind::fraction : JsonKind::broken;
}

// As MatchDraft::set, with JSON's own rules: null is absent, and a name is never 1.5 or true.
[[gnu::always_inline]] inline const char* set_from_json(MatchDraft& draft, const Target& target,
                                                        const JsonScalar& value,
                                                        const Spelling& spelling) {
  if (value.kind == JsonKind::null) return nullptr;
  const Field field = target.field;
  if (value.kind > JsonKind::integer &&
      (field == Field::id || field == Field::player || field == Field::mode ||
       field == Field::party || field == Field::side)) {
    return "a string or an integer";
  }
  // As text, 20240131 would be a date.
  if (field == Field::time && value.kind == JsonKind::integer) return draft.set_epoch(value.text);
  return draft.set(target, value.text, spelling);
}

}  // namespace teamskill
